package measure

import (
	"github.com/hourgate/hourgate/stats"
)

// hasSeveralSenders reports whether the records that name no host were numbered by more than one counter. A
// single counter has one process id at a time, repeats few numbers, and has higher numbers in each minute than
// in the one before.
func hasSeveralSenders(sets *stats.Sets) bool {
	var minutes, mixed int
	var distinct int64
	var before stats.Minute
	seen := map[int64]bool{}
	for m := range sets.Minutes("") {
		overlaps := minutes > 0 && m.Process == before.Process && before.Highest > before.Lowest &&
			m.Lowest <= before.Lowest+(before.Highest-before.Lowest+1)/2
		if overlaps || seen[m.From/60] {
			mixed++
		}
		minutes, distinct, before, seen[m.From/60] = minutes+1, distinct+m.Count, m, true
	}
	return 4*mixed > minutes || 20*numberedRows(sets, "") > 21*distinct
}

// numberedRows counts a host's rows that have both a time and a number.
func numberedRows(sets *stats.Sets, host string) (rows int64) {
	for _, r := range stats.Measure(host, 0, sets, nil, func(stats.Gap) {}) {
		rows += r.CountActual - r.CountUnusable
	}
	return rows
}
