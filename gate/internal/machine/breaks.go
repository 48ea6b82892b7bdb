package machine

import (
	"fmt"
	"slices"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// Breaks remembers where partitions' offsets vanished or started again. Nobody knows what those offsets
// held, so a break touches every hour between the records on its two sides.
type Breaks struct {
	Known []*offsetBreak `json:"breaks"`
}

type offsetBreak struct {
	wire.Partition
	Why string `json:"why"`
	// From and To are the first and last hour touched.
	From hour.Hour `json:"from"`
	To   hour.Hour `json:"to"`
	// Open means that no record has come since. To is then the hour in which it was noticed.
	Open bool `json:"open"`
	// Start means that these are the offsets from before the source began.
	Start bool `json:"start,omitempty"`
}

func (bs *Breaks) notePartialStart(start wire.Cursor, created hour.Hour) {
	if start.Offset > 0 {
		bs.Known = append(bs.Known, &offsetBreak{
			Partition: start.Partition, To: created, Open: true, Start: true,
			Why: fmt.Sprintf("%s was first read at offset %d, after the hour had begun", start.Label(), start.Offset),
		})
	}
}

func (bs *Breaks) note(c *wire.Commit, from hour.Hour) {
	bs.Known = append(bs.Known, &offsetBreak{Partition: c.Partition, Why: c.Break, From: from, To: max(from, hour.Of(c.At)), Open: true})
}

// narrow ends a partition's open breaks once the time after them is known.
func (bs *Breaks) narrow(p wire.Progress, r config.Readiness) {
	for _, b := range bs.Known {
		if b.Open && b.Partition == p.Partition && p.FirstTime != 0 {
			after := min(b.To, hour.OfUnix(p.FirstTime+r.GraceSeconds()))
			b.From, b.To, b.Open = min(b.From, after), max(b.From, after), false
		}
	}
}

// narrowPartialStart keeps a dormant partition from failing a whole backlog. What it once held is
// taken to be older than the other partitions' records, so only the first hour is touched.
func (bs *Breaks) narrowPartialStart(p wire.Partition) {
	for _, b := range bs.Known {
		if b.Open && b.Start && b.Partition == p {
			b.To, b.Open = b.From, false
		}
	}
}

// reachFirstHour makes the offsets from before the source began touch an hour.
func (bs *Breaks) reachFirstHour(h hour.Hour) {
	for _, b := range bs.Known {
		if b.Start {
			b.To = max(b.To, h)
		}
	}
}

// touching says which breaks touch an hour. Those that its last revision named still do, if they are forgotten.
func (bs *Breaks) touching(h hour.Hour, whyStray string, named []string) (whys []string) {
	for _, why := range named {
		if !slices.ContainsFunc(bs.Known, func(b *offsetBreak) bool { return b.Why == why }) {
			whys = append(whys, why)
		}
	}
	if whyStray != "" && !slices.Contains(whys, whyStray) {
		whys = append(whys, whyStray)
	}
	for _, b := range bs.Known {
		if b.From <= h && h <= b.To {
			whys = append(whys, b.Why)
		}
	}
	return whys
}

// maxBreaks is far more than an outage makes. Past it the oldest two become one, touching both.
const maxBreaks = 2000

func (bs *Breaks) prune(isFinal func(hour.Hour) bool) {
	bs.Known = slices.DeleteFunc(bs.Known, func(b *offsetBreak) bool { return isFinal(b.To) })
	for len(bs.Known) > maxBreaks {
		a, b := bs.Known[0], bs.Known[1]
		b.From, b.To, b.Open = min(a.From, b.From), max(a.To, b.To), false
		bs.Known = bs.Known[1:]
	}
}
