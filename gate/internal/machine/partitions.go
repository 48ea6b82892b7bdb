package machine

import (
	"slices"
	"time"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

type partition struct {
	wire.Cursor
	// Time is the partition's at the cursor; 0 if it has had no record.
	Time int64 `json:"time"`
	// Earliest and FirstTime are the earliest and the median time of its first few records, or 0.
	FirstTime int64 `json:"first_time,omitempty"`
	Earliest  int64 `json:"earliest,omitempty"`
	// Furthest is the latest time that it has had since an hour last closed without it.
	Furthest int64 `json:"furthest,omitempty"`
	// Lead is how far the later half of its hosts had come then.
	Lead    int64   `json:"lead,omitempty"`
	Traffic traffic `json:"traffic,omitzero"`
	// Owes is the ready hours that did not wait for it, and that it has yet to pass, oldest first.
	Owes []debt `json:"owes,omitempty"`
	// AfterFollowed is the offset after the last message that was left to another importer.
	AfterFollowed int64 `json:"after_followed,omitempty"`
	// Report is the furthest one from the cursor; nil until there is one.
	Report *wire.Report `json:"report,omitempty"`
	// AtEnd says that the consumer had nothing unread when it made that report.
	AtEnd bool `json:"at_end,omitempty"`
	// Adrift is where the consumer is, if that does not follow on from the cursor: commits were lost.
	// The partition's time then stands still until an operator runs resync.
	Adrift *wire.Position `json:"adrift,omitempty"`
}

// partition returns a partition, adding it if it is new or has come back.
func (m *Machine) partition(key wire.Partition) *partition {
	at, found := m.findPartition(key)
	if !found {
		p := &partition{Cursor: wire.Cursor{Partition: key, Position: m.Origin.StartOf(key)}}
		if old := slices.IndexFunc(m.state.Removed, func(p *partition) bool { return p.Partition == key }); old >= 0 {
			p = m.state.Removed[old]
			m.state.Removed = slices.Delete(m.state.Removed, old, old+1)
		}
		m.state.Partitions = slices.Insert(m.state.Partitions, at, p)
	}
	return m.state.Partitions[at]
}

func (m *Machine) findPartition(key wire.Partition) (at int, found bool) {
	return slices.BinarySearchFunc(m.state.Partitions, key, func(p *partition, key wire.Partition) int { return p.Compare(key) })
}

// Cursors returns how far each partition is committed.
func (m *Machine) Cursors() []wire.Cursor {
	cursors := []wire.Cursor{}
	for _, p := range slices.Concat(m.state.Partitions, m.state.Removed) {
		cursors = append(cursors, p.Cursor)
	}
	return cursors
}

func (p *partition) latestTime() int64 {
	if p.Report != nil {
		return p.Report.Time
	}
	return p.Time
}

func (p *partition) lead() int64 {
	if p.Report != nil {
		return max(p.Report.Time, p.Report.Lead)
	}
	return max(p.Time, p.Lead)
}

func (p *partition) read() int64 {
	if p.Report != nil {
		return p.Report.Next
	}
	return p.Offset
}

func (p *partition) uncommitted(h hour.Hour) int64 {
	if p.Report == nil {
		return 0
	}
	return p.Report.Uncommitted[h]
}

// timeFor is how far the partition has come with all its records of an hour committed. A clock
// that falls back to before the hour does not undo that. One that was fast, and is put right, does.
func (p *partition) timeFor(h hour.Hour) int64 {
	if p.uncommitted(h) > 0 {
		return p.Time
	}
	if p.latestTime() < h.Start() && p.Furthest >= h.End() {
		return p.Furthest
	}
	return p.latestTime()
}

func (m *Machine) isQuiet(p *partition) bool {
	return p.Report != nil && p.Report.Idle >= m.Source.Readiness.IdleAfter
}

func (m *Machine) isQuietFor(p *partition, h hour.Hour) bool {
	return m.isQuiet(p) && p.uncommitted(h) == 0
}

// sourceClock is the source's time as it bears on one hour.
type sourceClock struct {
	// second is 0 while a partition that is not quiet has no time.
	second int64
	// If every partition is quiet: for how long all have been, as confirmed up to when.
	quietFor   time.Duration
	quietUntil time.Time
	// waitedOut says that max_wait has passed on the wall clock, and only partitions that are left behind still have records.
	waitedOut bool
}

// clockFor gives the least time of the partitions that hold an hour. If none does, it is the furthest
// that any has come where some were left behind, and the median where all are quiet.
func (m *Machine) clockFor(h hour.Hour) sourceClock {
	var busy, quiet, claimed []int64
	var lead int64
	c, patienceEnds, leftBehind := sourceClock{quietFor: 1<<63 - 1}, m.patienceEnds(h), false
	for _, p := range m.state.Partitions {
		lead = max(lead, p.lead())
		switch r := p.Report; {
		case m.isQuietFor(p, h):
			if r.Time != 0 {
				quiet, claimed = append(quiet, r.Time), append(claimed, max(r.Time, r.Claimed))
			}
			c.quietFor = min(c.quietFor, r.Idle)
			if c.quietUntil.IsZero() || r.At.Before(c.quietUntil) {
				c.quietUntil = r.At
			}
		case m.isLeftBehind(p, h, patienceEnds):
			leftBehind = true
		default:
			busy = append(busy, p.timeFor(h))
		}
	}
	switch {
	case len(busy) > 0:
		return sourceClock{second: slices.Min(busy)}
	case leftBehind:
		return sourceClock{second: lead, waitedOut: true}
	case len(quiet) > 1: // The partitions bear out each other's last records.
		c.second = lowerMedian(claimed)
	default:
		c.second = lowerMedian(quiet)
	}
	return c
}

func lowerMedian(seconds []int64) int64 {
	if len(seconds) == 0 {
		return 0
	}
	slices.Sort(seconds)
	return seconds[(len(seconds)-1)/2]
}
