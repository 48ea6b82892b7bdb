package machine

import (
	"cmp"
	"fmt"
	"math"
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

// lastLikelyHour is firstLikelyHour with time running backwards.
func lastLikelyHour(open []hour.Hour, counts map[hour.Hour]int64) hour.Hour {
	var backwards []hour.Hour
	mirrored := map[hour.Hour]int64{}
	for _, h := range slices.Backward(open) {
		backwards, mirrored[-h] = append(backwards, -h), counts[h]
	}
	return -firstLikelyHour(backwards, mirrored, bulkOf(backwards, mirrored), math.MinInt32)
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
