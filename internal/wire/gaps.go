package wire

import (
	"time"

	"github.com/hourgate/hourgate/stats"
)

// Gaps lists what is missing from an hour's latest revision.
type Gaps struct {
	V1
	// Total is how many gaps there are. If Gaps is shorter, it holds the largest.
	Total int64 `json:"total"`
	Gaps  []Gap `json:"gaps"`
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
