package machine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/hourgate/hourgate/internal/wire"
)

// missedListings is how many an instance may miss before it counts as stopped.
const missedListings = 3

// list keeps a topic among those that hours wait for, since a running instance has it.
func (m *Machine) list(topic string, every time.Duration, now time.Time) {
	every = cmp.Or(min(every, time.Minute), min(m.Source.Readiness.IdleAfter, 20*time.Second))
	if until := now.Add(missedListings * every); until.After(m.listedUntil[topic]) {
		m.listedUntil[topic] = until
	}
	if at, known := slices.BinarySearch(m.state.Topics, topic); !known {
		m.state.Topics, m.askedAt = slices.Insert(m.state.Topics, at, topic), time.Time{}
	}
}

// dropUnlistedTopics gives each topic a full wait after the gate's start, and goes by how far the gate
// has read. Neither a takeover nor a slow gate can then pass for a removal.
func (m *Machine) dropUnlistedTopics(now time.Time) {
	for _, topic := range slices.Concat(m.Source.Topics, m.state.Topics) {
		if m.listedUntil[topic].IsZero() || slices.Contains(m.Source.Topics, topic) {
			m.list(topic, 0, now)
		}
	}
	m.state.Topics = slices.DeleteFunc(m.state.Topics, func(topic string) bool {
		unlisted := m.caughtUpAt.After(m.listedUntil[topic])
		if unlisted {
			m.notice(fmt.Sprintf("no running instance lists topic %s, so hours no longer wait for it; if it is put back, it goes on where it stopped", topic), now)
			m.askedAt = time.Time{}
		}
		return unlisted
	})
}

// askEvery is how often the list of partitions is refreshed while no hour is about to close.
const askEvery = 30 * time.Second

// refresh brings the partitions up to date with the brokers: new ones hold hours open, and one is
// still quiet only if nothing has come since its report. A failure holds hours open too.
func (m *Machine) refresh(now time.Time) {
	var ends []wire.Cursor
	m.askedAt = now
	if ends, m.endsErr = m.world.Ends(m.state.Topics); m.endsErr != nil {
		return
	}
	exists := map[wire.Partition]bool{}
	for _, end := range ends {
		exists[end.Partition] = true
		p := m.partition(end.Partition)
		if r := p.Report; r != nil && (end.Offset > r.Next || end.TopicID != p.TopicID) {
			r.Idle, r.End = 0, end.Offset
		}
		if m.Whole && p.Offset < end.Offset {
			m.endsErr = cmp.Or(m.endsErr, fmt.Errorf("%s is committed to offset %d of %d", p.Label(), p.Offset, end.Offset))
		}
	}
	// If a topic is made again with fewer partitions, its others report the break.
	m.state.Partitions = slices.DeleteFunc(m.state.Partitions, func(p *partition) bool {
		if !exists[p.Partition] {
			p.Report, p.Adrift, m.state.Removed = nil, nil, append(m.state.Removed, p)
		}
		return !exists[p.Partition]
	})
}
