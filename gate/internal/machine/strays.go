package machine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hourgate/hourgate/internal/hour"
)

// bulkOf returns the hour of the median record. Open is sorted, and not empty.
func bulkOf(open []hour.Hour, counts map[hour.Hour]int64) hour.Hour {
	var total, passed int64
	for _, n := range counts {
		total += n
	}
	return open[slices.IndexFunc(open, func(h hour.Hour) bool {
		passed += counts[h]
		return 2*passed > total
	})]
}

// withoutAncient leaves out the hours that are more than a window before the bulk of the records. It keeps
// those that look like the start of a long backlog, and those that lead up to one that it keeps.
func (ps *Partitions) withoutAncient(open []hour.Hour, counts map[hour.Hour]int64, window hour.Hour) []hour.Hour {
	const longestBacklog = 366 * 24
	bulk := bulkOf(open, counts)
	first := slices.IndexFunc(open, func(h hour.Hour) bool {
		beginsALog := slices.ContainsFunc(ps.Active, func(p *partition) bool { return hour.OfUnix(p.FirstTime) == h })
		return h >= bulk-window || h >= bulk-longestBacklog && (beginsALog || 4*counts[h] > counts[bulk])
	})
	for first > 0 && open[first]-open[first-1] <= window {
		first--
	}
	return open[first:]
}

// firstLikelyHour passes over the hours that hold only wrong dates. Those stand apart from the later
// ones, and either have few records or are earlier than the start of every partition's log.
func firstLikelyHour(open []hour.Hour, counts map[hour.Hour]int64, bulk, logsBegin hour.Hour) hour.Hour {
	first, together := open[0], int64(0)
	for i, h := range open[:len(open)-1] {
		together += counts[h]
		few := h < bulk && (100*together < counts[bulk] || together == 1 && counts[bulk] > 1)
		if !few && h >= logsBegin {
			break
		}
		if open[i+1] > h+1 {
			first, together = open[i+1], 0
		}
	}
	return first
}

// likelyHours returns the span of a whole input, without the hours at either end that hold only wrong dates.
// Each of those has few records, and an empty hour lies between them and the rest.
func (m *Machine) likelyHours() hour.Span {
	open, counts := m.openHours()
	typical, nearby := counts[bulkOf(open, counts)], hour.Hour(1)
	if !m.Source.Checks.Empty { // The source is idle at times, so a quiet night proves nothing.
		nearby = 24
	}
	hasFew := func(h hour.Hour) bool { return 100*counts[h] < typical || counts[h] == 1 && typical > 1 }
	first, last := 0, len(open)-1
	for hasFew(open[first]) {
		first++
	}
	for hasFew(open[last]) {
		last--
	}
	for first > 0 && open[first]-open[first-1] <= nearby {
		first--
	}
	for last < len(open)-1 && open[last+1]-open[last] <= nearby {
		last++
	}
	return hour.Span{First: open[first], Last: open[last]}
}

// whyStray explains why an hour's records can only have wrong dates. It returns "" for an ordinary hour.
func (m *Machine) whyStray(h hour.Hour) string {
	switch first, last := *m.Hours.Began, m.Policy.lastHour(m); {
	case h < first:
		return fmt.Sprintf("the source began with hour %s, so an earlier one has only stray records", first)
	case last != nil && h > *last:
		return fmt.Sprintf("the input ends with hour %s, so a later one has only stray records", *last)
	}
	return ""
}

// logsBegin is the earliest hour among the partitions' first few records.
func (ps *Partitions) logsBegin() hour.Hour {
	var earliest int64
	for _, p := range ps.Active {
		if p.Earliest != 0 {
			earliest = min(cmp.Or(earliest, p.Earliest), p.Earliest)
		}
	}
	return hour.OfUnix(earliest)
}
