package machine

import (
	"fmt"
	"slices"
	"time"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// offsetBreak is a place where a partition's offsets vanished or started again. Nobody knows what
// they held, so it touches every hour between the records on its two sides.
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

func (m *Machine) notePartialStart(start wire.Cursor) {
	if start.Offset > 0 {
		m.state.Breaks = append(m.state.Breaks, &offsetBreak{
			Partition: start.Partition, To: hour.Of(m.Origin.Created), Open: true, Start: true,
			Why: fmt.Sprintf("%s was first read at offset %d, after the hour had begun", start.Label(), start.Offset),
		})
	}
}

func (m *Machine) noteBreak(p *partition, why string, noticed time.Time) {
	// Hours that are ready were read to their end in this partition, unless they left it behind.
	from := hour.OfUnix(max(p.Time-m.grace(), 0))
	if m.state.Started {
		from = max(from, m.state.Next)
	}
	if len(p.Owes) > 0 {
		from = min(from, p.Owes[0].Hour)
	}
	m.state.Breaks = append(m.state.Breaks, &offsetBreak{Partition: p.Partition, Why: why, From: from, To: max(from, hour.Of(noticed)), Open: true})
}

// boundBreaks narrows a partition's open breaks once the time after them is known.
func (m *Machine) boundBreaks(p wire.Progress) {
	for _, b := range m.state.Breaks {
		if b.Open && b.Partition == p.Partition && p.FirstTime != 0 {
			after := min(b.To, hour.OfUnix(p.FirstTime+m.grace()))
			b.From, b.To, b.Open = min(b.From, after), max(b.From, after), false
		}
	}
}

// forgetPartialStart keeps a dormant partition from failing a whole backlog. What it once held is
// taken to be older than the other partitions' records, so only the first hour is touched.
func (m *Machine) forgetPartialStart(p *partition) {
	for _, b := range m.state.Breaks {
		if b.Open && b.Start && b.Partition == p.Partition {
			b.To, b.Open = b.From, false
		}
	}
}

// breaksIn says which breaks touch an hour that is being published. Those of its last revision still
// do if the state has forgotten them.
func (m *Machine) breaksIn(h hour.Hour, before []string) (whys []string) {
	for _, why := range before {
		if !slices.ContainsFunc(m.state.Breaks, func(b *offsetBreak) bool { return b.Why == why }) {
			whys = append(whys, why)
		}
	}
	if why := fmt.Sprintf("the source began with hour %s, so an earlier one has only stray records", *m.state.Began); h < *m.state.Began && !slices.Contains(whys, why) {
		whys = append(whys, why)
	}
	for _, b := range m.state.Breaks {
		if b.Start && !m.state.Started {
			b.To = max(b.To, min(h, hour.Of(m.Origin.Created)))
		}
		if b.From <= h && h <= b.To {
			whys = append(whys, b.Why)
		}
	}
	return whys
}

// maxBreaks is far more than an outage makes. Past it the oldest two become one, touching both.
const maxBreaks = 2000

func (m *Machine) pruneBreaks() {
	breaks := slices.DeleteFunc(m.state.Breaks, func(b *offsetBreak) bool { return m.isFinal(b.To) })
	for len(breaks) > maxBreaks {
		a, b := breaks[0], breaks[1]
		b.From, b.To, b.Open = min(a.From, b.From), max(a.To, b.To), false
		breaks = breaks[1:]
	}
	m.state.Breaks = breaks
}
