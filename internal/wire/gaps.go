package wire

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/hourgate/hourgate/internal/arith"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/stats"
)

// Gaps lists what is missing from an hour's latest revision.
type Gaps struct {
	V1
	// Total is how many gaps there are. If Gaps is shorter, it holds the largest.
	Total int64 `json:"total"`
	Gaps  []Gap `json:"gaps"`
	// Minutes is stored only if Gaps is cut, since it follows from a whole list. The first release did not store it.
	Minutes LossByMinute `json:"minutes,omitempty"`
}

// LossByMinute holds, by host, how many records are missing from each minute of an hour.
type LossByMinute map[string]*[60]int64

// Add spreads a gap's share of an hour over the minutes that it touches.
func (l LossByMinute) Add(g stats.Gap, h hour.Hour) {
	if l[g.Host] == nil {
		l[g.Host] = new([60]int64)
	}
	for minute := max(0, (g.From-h.Start())/60); minute <= min(59, (g.To-h.Start())/60); minute++ {
		start := h.Start() + 60*minute
		l[g.Host][minute] = arith.Sum(l[g.Host][minute], g.Between(start, start+60))
	}
}

// Keep drops all but the n hosts that miss the most.
func (l LossByMinute) Keep(n int) {
	totals := map[string]int64{}
	for host, minutes := range l {
		for _, count := range minutes {
			totals[host] = arith.Sum(totals[host], count)
		}
	}
	hosts := slices.SortedFunc(maps.Keys(l), func(a, b string) int { return cmp.Or(cmp.Compare(totals[b], totals[a]), cmp.Compare(a, b)) })
	for _, host := range hosts[min(n, len(hosts)):] {
		delete(l, host)
	}
}

// ByMinute returns the stored Minutes, or else what the listed gaps of the hour show.
func (g *Gaps) ByMinute(h hour.Hour) LossByMinute {
	if g.Minutes != nil {
		return g.Minutes
	}
	minutes := LossByMinute{}
	for _, gap := range g.Gaps {
		minutes.Add(stats.Gap{Host: gap.Host, First: gap.First, Last: gap.Last, From: gap.From.Unix(), To: gap.To.Unix()}, h)
	}
	return minutes
}

// Gap is a range of sequence numbers that a host skipped: no hour has a record with them.
type Gap struct {
	Host    string `json:"host"`
	Process string `json:"process,omitempty"`
	First   uint64 `json:"first"`
	Last    uint64 `json:"last"`
	Count   int64  `json:"count"`
	// InHour is this hour's share of Count.
	InHour int64 `json:"in_hour"`
	// From and To are the estimated times of the records before and after it.
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// NewGap describes a gap of which an hour has a share.
func NewGap(g stats.Gap, share int64) Gap {
	return Gap{
		Host: g.Host, Process: g.Process, First: g.First, Last: g.Last, Count: g.Count(), InHour: share,
		From: time.Unix(g.From, 0).UTC(), To: time.Unix(g.To, 0).UTC(),
	}
}
