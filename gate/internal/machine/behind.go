package machine

import (
	"slices"
	"time"

	"github.com/hourgate/hourgate/gate/internal/check"
	"github.com/hourgate/hourgate/internal/arith"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// passing is when, by the wall clock, some partition first passed the grace of the hours up to Through.
type passing struct {
	Through hour.Hour `json:"through"`
	At      time.Time `json:"at"`
}

func (m *Machine) lastHourPassed(second int64) hour.Hour { return hour.OfUnix(second-m.grace()) - 1 }

func (m *Machine) notePassing(p wire.Progress) {
	through, n := m.lastHourPassed(max(p.Time, p.Lead)), len(m.state.Passings)
	if p.Time != 0 && !m.isReady(through) && (n == 0 || through > m.state.Passings[n-1].Through) {
		m.state.Passings = append(m.state.Passings, passing{Through: through, At: p.At})
	}
}

// prunePassings forgets those of ready hours, and those of a fast clock that has been put right.
func (m *Machine) prunePassings() {
	var lead int64
	for _, p := range m.state.Partitions {
		lead = max(lead, p.lead())
	}
	through := m.lastHourPassed(lead)
	fellFarBack := m.isReady(through + 1) // Slow clocks have the vote for a moment.
	if at := slices.IndexFunc(m.state.Passings, func(p passing) bool { return p.Through >= through }); at >= 0 && !fellFarBack {
		m.state.Passings[at].Through, m.state.Passings = through, m.state.Passings[:at+1]
	}
	m.state.Passings = slices.DeleteFunc(m.state.Passings, func(p passing) bool { return m.isReady(p.Through) })
}

// patienceEnds is when a partition that is read to its end stops holding an open hour. It is zero
// until another partition, or the later half of its own hosts, has passed the hour.
func (m *Machine) patienceEnds(h hour.Hour) time.Time {
	at := slices.IndexFunc(m.state.Passings, func(p passing) bool { return p.Through >= h })
	if at < 0 || m.isReady(h) {
		return time.Time{}
	}
	return m.state.Passings[at].At.Add(m.Source.Readiness.MaxWait)
}

// isLeftBehind reports whether a partition said, when the wait for it was over, that it had nothing
// more to read and still had not come as far as the hour can wait for: its grace, or a host or a hole.
func (m *Machine) isLeftBehind(p *partition, h hour.Hour, patienceEnds time.Time) bool {
	if patienceEnds.IsZero() || p.Report == nil || !p.AtEnd || p.Report.At.Before(patienceEnds) {
		return false
	}
	return p.Report.Time < h.End()+max(m.grace(), m.maxWait())
}

// leaveBehind lists the partitions that an hour closes without, and watches for them to catch up.
func (m *Machine) leaveBehind(h hour.Hour) (behind []wire.Behind) {
	var usual int64
	for _, p := range m.state.Partitions {
		if !m.isQuiet(p) || p.latestTime() >= h.Start() {
			usual += p.recordsPerHour()
		}
	}
	patienceEnds := m.patienceEnds(h)
	for _, p := range m.state.Partitions {
		if m.Whole || p.timeFor(h) >= m.mark(h) || m.isQuietFor(p, h) && m.endsErr == nil {
			continue
		}
		unread := p.Report == nil || p.Report.Next < p.Report.End || p.uncommitted(h) > 0 || m.endsErr != nil
		behind = append(behind, wire.Behind{
			Partition: p.Partition, Time: p.latestTime(), Percent: arith.Percent(p.recordsPerHour(), usual),
			Unread: unread && !m.isLeftBehind(p, h, patienceEnds),
		})
		b := behind[len(behind)-1]
		p.Furthest = p.latestTime()
		p.Owes = append(p.Owes, debt{Hour: h, Unread: b.Unread, Minor: !check.FailsCoverage(m.Source, b)})
	}
	return behind
}

// debt is a ready hour that did not wait for a partition.
type debt struct {
	Hour   hour.Hour `json:"hour"`
	Unread bool      `json:"unread,omitempty"`
	// Minor says that the hour was not bad for it.
	Minor bool `json:"minor,omitempty"`
}

// settleDebts has an hour looked at again once a partition that it closed without has caught up.
// One that only falls quiet has not: it may be a mirror that has stopped.
func (m *Machine) settleDebts(now time.Time) {
	for _, p := range m.state.Partitions {
		p.Owes = slices.DeleteFunc(p.Owes, func(d debt) bool {
			if m.tooOld(d.Hour) || d.Minor && m.isQuiet(p) {
				return true
			}
			caughtUp := m.hasCaughtUp(p, d.Hour, d.Unread)
			if caughtUp {
				m.suspect(d.Hour, 0, now)
			}
			return caughtUp
		})
	}
}

func (m *Machine) hasCaughtUp(p *partition, h hour.Hour, wasUnread bool) bool {
	return p.uncommitted(h) == 0 && (p.latestTime() >= m.mark(h) || wasUnread && m.isQuiet(p))
}

// stillBehind drops the partitions that have caught up with an hour while its records could still land.
func (m *Machine) stillBehind(previous *wire.Manifest) (behind []wire.Behind) {
	for _, b := range previous.Findings.Behind {
		if at, found := m.findPartition(b.Partition); found && !m.tooOld(previous.Hour) {
			p := m.state.Partitions[at]
			if b.Time = p.latestTime(); m.hasCaughtUp(p, previous.Hour, b.Unread) {
				continue
			}
		}
		behind = append(behind, b)
	}
	return behind
}

// traffic is how many records a partition brought while its time moved on by so many seconds. It
// covers the last hour or two.
type traffic struct {
	Records int64 `json:"records"`
	Seconds int64 `json:"seconds"`
}

func (t *traffic) add(c *wire.Commit, timeBefore int64) {
	if timeBefore == 0 {
		timeBefore = c.FirstTime
	}
	moved := min(max(c.Time, c.Furthest)-timeBefore, 3600*int64(len(c.Segments)))
	if moved <= 0 && t.Seconds > 0 {
		return
	}
	t.Seconds += max(moved, 0)
	for _, s := range c.Segments {
		if s.Sets == nil {
			continue
		}
		for name, latest := range s.Sets.Hosts() {
			if latest != 0 {
				t.Records += s.Sets.RowsOf(name)
			}
		}
	}
	if t.Seconds > 2*3600 {
		t.Records, t.Seconds = t.Records/2, t.Seconds/2
	}
}

// recordsPerHour is 0 for a partition that has never had a record with a time.
func (p *partition) recordsPerHour() int64 {
	t := p.Traffic
	if r := p.Report; t.Records == 0 && r != nil && r.Time != 0 {
		t.Seconds = r.Time - r.FirstTime
		for _, n := range r.Uncommitted {
			t.Records += n
		}
	}
	return t.Records * 3600 / max(t.Seconds, 60)
}
