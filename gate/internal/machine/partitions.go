package machine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

type partition struct {
	wire.Cursor
	// Time is the partition's at the cursor; 0 if it has had no record.
	Time int64 `json:"time"`
	// AfterFollowed is the offset after the last message that was left to another importer.
	AfterFollowed int64 `json:"after_followed,omitempty"`
	// Report is the furthest one from the cursor; nil until there is one.
	Report *wire.Report `json:"report,omitempty"`
	// Adrift is where the consumer is, if that does not follow on from the cursor: commits were lost.
	// The partition's time then stands still until an operator runs resync.
	Adrift *wire.Position `json:"adrift,omitempty"`
}

// partition returns a partition, adding it if it is new.
func (m *Machine) partition(key wire.Partition) *partition {
	at, found := m.findPartition(key)
	if !found {
		p := &partition{Cursor: wire.Cursor{Partition: key, Position: m.Origin.StartOf(key)}}
		m.state.Partitions = slices.Insert(m.state.Partitions, at, p)
	}
	return m.state.Partitions[at]
}

func (m *Machine) findPartition(key wire.Partition) (at int, found bool) {
	return slices.BinarySearchFunc(m.state.Partitions, key, func(p *partition, key wire.Partition) int { return p.Compare(key) })
}

// Cursors returns how far each partition is committed.
func (m *Machine) Cursors() []wire.Cursor {
	cursors := make([]wire.Cursor, len(m.state.Partitions))
	for i, p := range m.state.Partitions {
		cursors[i] = p.Cursor
	}
	return cursors
}

func (p *partition) latestTime() int64 {
	if p.Report != nil {
		return p.Report.Time
	}
	return p.Time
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

// timeFor is how far the partition has come with all its records of an hour committed.
func (p *partition) timeFor(h hour.Hour) int64 {
	if p.uncommitted(h) > 0 {
		return p.Time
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
}

func (m *Machine) clockFor(h hour.Hour) sourceClock {
	var busy, quiet []int64
	c := sourceClock{quietFor: 1<<63 - 1}
	for _, p := range m.state.Partitions {
		if !m.isQuietFor(p, h) {
			busy = append(busy, p.timeFor(h))
			continue
		}
		if p.latestTime() != 0 {
			quiet = append(quiet, p.latestTime())
		}
		c.quietFor = min(c.quietFor, p.Report.Idle)
		if c.quietUntil.IsZero() || p.Report.At.Before(c.quietUntil) {
			c.quietUntil = p.Report.At
		}
	}
	if len(busy) > 0 {
		return sourceClock{second: slices.Min(busy)}
	}
	c.second = lowerMedian(quiet)
	return c
}

func lowerMedian(seconds []int64) int64 {
	if len(seconds) == 0 {
		return 0
	}
	slices.Sort(seconds)
	return seconds[(len(seconds)-1)/2]
}

// askEvery is how often the list of partitions is refreshed while no hour is about to close.
const askEvery = 30 * time.Second

// refresh brings the partitions up to date with the brokers: new ones hold hours open, and one is
// still quiet only if nothing has come since its report. A failure holds hours open too.
func (m *Machine) refresh(now time.Time) {
	var ends []wire.Cursor
	m.askedAt = now
	if ends, m.endsErr = m.world.Ends(); m.endsErr != nil {
		return
	}
	exists := map[wire.Partition]bool{}
	for _, end := range ends {
		exists[end.Partition] = true
		p := m.partition(end.Partition)
		if r := p.Report; r != nil && (end.Offset > r.Next || end.TopicID != p.TopicID) {
			r.Idle, r.End = 0, end.Offset
		}
	}
	// Partitions go only with their topic. If it is made again, the others report the break.
	m.state.Partitions = slices.DeleteFunc(m.state.Partitions, func(p *partition) bool { return !exists[p.Partition] })
	if m.Whole {
		for _, end := range ends {
			if p := m.partition(end.Partition); p.Offset < end.Offset {
				m.endsErr = cmp.Or(m.endsErr, fmt.Errorf("%s is committed to offset %d of %d", p.Label(), p.Offset, end.Offset))
			}
		}
	}
}
