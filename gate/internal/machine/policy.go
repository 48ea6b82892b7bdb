package machine

import (
	"slices"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// Policy is all that differs between a live stream and a replay.
type Policy interface {
	isReplay() bool
	// reopenWindow is how many hours back a record can still land.
	reopenWindow(*config.Source) hour.Hour
	// nextHour returns the hour to close next, if there is one yet.
	nextHour(*Machine) (hour.Hour, bool)
	// beginning is the source's first whole hour, given the first to close.
	beginning(m *Machine, closing hour.Hour) hour.Hour
	// lastHour is the hour with which the input ends, or nil if more may come.
	lastHour(*Machine) *hour.Hour
	stageOf(*Machine, hour.Hour) stage
	endOf(*Machine, hour.Hour) ending
}

// stage is what an open hour waits for.
type stage int

const (
	awaitsOffsets stage = iota // The source's committed time must pass the hour's grace.
	awaitsHosts                // Every host must pass it too, with few numbers missing.
	awaitsNothing
)

// ending is how the wait for an hour ended.
type ending struct {
	// cutShort says that the wait for the source's time, or for a host, was given up.
	cutShort bool
	// outlived reports whether the source went on after a host's last record. A host that stopped with
	// the whole source is not singled out as silent.
	outlived func(lastSeen int64) bool
	behind   []wire.Behind
}

// Live is for topics that go on for ever. An hour closes when the source's time has passed it.
type Live struct{}

func (Live) isReplay() bool                                    { return false }
func (Live) reopenWindow(s *config.Source) hour.Hour           { return hour.In(s.Readiness.ReopenWindow) }
func (Live) beginning(_ *Machine, closing hour.Hour) hour.Hour { return closing }
func (Live) lastHour(*Machine) *hour.Hour                      { return nil }

func (Live) nextHour(m *Machine) (hour.Hour, bool) {
	open, counts := m.openHours()
	switch {
	case m.Hours.Started && m.Hours.EmptyRun < int(m.Hours.window):
		return m.Hours.Next, true
	case len(open) == 0:
		return 0, false
	case m.Hours.Started: // A source that has been empty for a whole window gets no more empty hours.
		return open[0], true
	}
	return firstLikelyHour(m.Partitions.withoutAncient(open, counts, m.Hours.window), counts, bulkOf(open, counts), m.Partitions.logsBegin()), true
}

func (Live) stageOf(m *Machine, h hour.Hour) stage {
	r, clock := m.Source.Readiness, m.Partitions.clockFor(h, &m.Hours)
	switch {
	case clock.quietFor >= r.MaxWait && clock.quietUntil.Unix() >= r.WaitEnd(h.End(), h):
		return awaitsNothing
	case clock.second < r.GraceEnd(h):
		return awaitsOffsets
	case clock.waitedOut:
		return awaitsNothing
	}
	return awaitsHosts
}

func (Live) endOf(m *Machine, h hour.Hour) (e ending) {
	r, sourceTime := m.Source.Readiness, m.Partitions.clockFor(h, &m.Hours).second
	passed := sourceTime >= r.GraceEnd(h) || m.Hours.IsReady(h) // The source's time has been past a ready hour.
	e.cutShort = !passed || len(m.Hosts.awaited(h)) > 0
	e.outlived = func(lastSeen int64) bool { return passed || sourceTime >= r.WaitEnd(lastSeen, h) }
	if !m.Hours.IsReady(h) {
		e.behind = m.Partitions.leaveBehind(h, &m.Hours)
	}
	return e
}

// Replay is for topics that already hold all their input, in any order. No hour closes until all of it
// is committed, and then the hours do, in order.
type Replay struct{}

func (Replay) isReplay() bool                        { return true }
func (Replay) reopenWindow(*config.Source) hour.Hour { return 10_000 * 366 * 24 }

// nextHour waits for each verdict, so that a replay's events always come in the same order.
func (Replay) nextHour(m *Machine) (hour.Hour, bool) {
	open, _ := m.openHours()
	if len(open) == 0 || len(m.Hours.Checking) > 0 {
		return 0, false
	}
	switch left := open[0] - m.Hours.Next; {
	case !m.Hours.Started || left <= 0 || left >= hour.In(m.Source.Readiness.ReopenWindow):
		return open[0], true
	case m.Hours.EmptyRun > 0 && m.Hours.EmptyRun+int(left) > longestEmptyRun && !m.needsEmptyHours():
		return open[0] - 1, true
	}
	return m.Hours.Next, true
}

// longestEmptyRun is the most consecutive empty hours that a replay publishes one by one. Of a longer run it
// publishes the first and the last, which are all that the hours with records on either side are measured against.
const longestEmptyRun = 24

// needsEmptyHours reports whether an empty hour can bear on more than its own verdict. Without the check
// `empty` it can be good, and a baseline for the week after. The user's own checks and loaders can read it.
func (m *Machine) needsEmptyHours() bool {
	return !m.Source.Checks.Empty || len(m.Source.Checks.Own) > 0 || m.LoadsEveryHour
}

// beginning is not the first hour to close if that holds only a wrong date.
func (Replay) beginning(m *Machine, _ hour.Hour) hour.Hour {
	return m.likelyHours().First
}

// lastHour is not the last to close either, if that holds only a wrong date.
func (Replay) lastHour(m *Machine) *hour.Hour {
	if m.Hours.Ended != nil {
		return m.Hours.Ended
	}
	return new(m.likelyHours().Last)
}

func (Replay) stageOf(m *Machine, _ hour.Hour) stage {
	if m.Partitions.allCommitted() {
		return awaitsNothing
	}
	return awaitsOffsets
}

// endOf takes the source's time to be how far most hosts have come, since the input has no order.
func (r Replay) endOf(m *Machine, h hour.Hour) (e ending) {
	sourceTime := min(m.Hosts.medianTime(), r.lastHour(m).End())
	e.outlived = func(lastSeen int64) bool { return sourceTime >= m.Source.Readiness.WaitEnd(lastSeen, h) }
	e.cutShort = slices.ContainsFunc(m.Hosts.awaited(h), func(a namedHost) bool { return e.outlived(a.Latest) })
	return e
}
