package stats

import (
	"cmp"
	"iter"
	"slices"
)

// unnumbered counts, minute by minute and over all hosts, the rows that have a time but no number. It is
// sorted by time, and leaves out the minutes that have no such row.
type unnumbered []Minute

// add counts rows from one second to another of the same minute.
func (u *unnumbered) add(from, to, count int64) {
	at, found := len(*u)-1, len(*u) > 0 && minuteOf((*u)[len(*u)-1].From) == minuteOf(from)
	if !found {
		at, found = slices.BinarySearchFunc(*u, minuteOf(from), func(m Minute, index int64) int { return cmp.Compare(minuteOf(m.From), index) })
	}
	if !found {
		*u = slices.Insert(*u, at, Minute{From: from, To: to})
	}
	m := &(*u)[at]
	m.From, m.To, m.Count = min(m.From, from), max(m.To, to), m.Count+count
}

// UnnumberedMinutes yields, in order, the minutes of all hosts' rows that have a time but no number. Each
// has only From, To and Count. Sets that the first release stored have none.
func (s *Sets) UnnumberedMinutes() iter.Seq[Minute] { return slices.Values(s.unnumbered) }
