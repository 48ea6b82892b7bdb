package machine

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// Take applies one message of the commits topic.
func (m *Machine) Take(message *wire.Message, now time.Time) error {
	if m.unsavedSince.IsZero() {
		m.unsavedSince = now
	}
	if message.Notice != "" {
		m.notice(message.Notice, now)
	}
	switch {
	case message.Commit != nil:
		return m.commit(message.Commit, now)
	case message.Report != nil:
		return m.report(message.Report)
	case message.Command != nil:
		m.queue(*message.Command)
	}
	return nil
}

func (m *Machine) commit(c *wire.Commit, now time.Time) error {
	p := m.partition(c.Partition)
	if c.From != p.Position { // Taking it would skip or repeat offsets.
		p.Adrift, p.Report = &c.From, nil
		return nil
	}
	p.Adrift = nil
	for _, s := range c.Segments {
		if s.Followed {
			p.AfterFollowed = max(p.AfterFollowed, s.File.Offsets.Last+1)
		}
		if err := m.segment(s, c.Time, now); err != nil {
			return err
		}
	}
	if c.Break != "" {
		p.AfterFollowed = 0
		m.noteBreak(p, c.Break, c.At)
	} else {
		m.boundBreaks(c.Progress)
	}
	p.Position, p.Report, p.Time = c.To, nil, m.timeAfter(c, p)
	return nil
}

func (m *Machine) segment(s wire.Segment, cameAt int64, now time.Time) error {
	if m.tooOld(s.Hour) {
		if !s.Followed {
			m.state.Stale = append(m.state.Stale, m.quarantine(s.File, m.state.Next))
		}
		return nil
	}
	more := &Book{Malformed: s.Malformed}
	if s.Sets != nil {
		more.Sets = *s.Sets
	}
	if err := m.books.add(s.Hour, more); err != nil {
		return err
	}
	w := m.workOn(s.Hour)
	if m.isReady(s.Hour) && w.LateSince.IsZero() {
		w.LateSince, w.CameAt = now, cameAt
	}
	switch {
	case s.Followed:
		w.Followed.add(s.File)
	case s.Sets == nil:
		w.Quarantined = append(w.Quarantined, m.quarantine(s.File, s.Hour))
	default:
		w.Staged = append(w.Staged, s.File)
	}
	if s.Sets == nil {
		return nil
	}
	from, to := m.meetHosts(s.Hour, s.Sets)
	for h := from; h <= to && m.isReady(h); h++ {
		if h != s.Hour && !m.tooOld(h) && m.workOn(h).SuspectSince.IsZero() {
			other := m.workOn(h)
			other.SuspectSince, other.CameAt = now, cmp.Or(other.CameAt, cameAt)
		}
	}
	m.outdateSurveys(s.Hour, s.Sets)
	return nil
}

// quarantine plans a file's move, and returns it as it will be.
func (m *Machine) quarantine(f wire.File, h hour.Hour) wire.File {
	move, moved := m.moveTo(m.Names.Quarantine(h), f)
	m.moves = append(m.moves, move)
	return moved
}

func (m *Machine) moveTo(dir string, f wire.File) (Move, wire.File) {
	move := Move{From: f.Name, To: path.Join(dir, path.Base(f.Name))}
	f.Name, f.Path = move.To, m.world.URL(move.To)
	return move, f
}

func (m *Machine) report(r *wire.Report) error {
	p := m.partition(r.Partition)
	if p.Before(r.From) { // Its commit would have come first.
		p.Adrift, p.Report = &r.From, nil
	}
	if r.From != p.Position || p.Report != nil && r.Next < p.Report.Next {
		return nil // From a paused owner, or from a new one that is reading the same offsets again.
	}
	for _, h := range slices.Sorted(maps.Keys(r.Preview)) {
		if m.isReady(h) {
			continue
		}
		if err := m.books.add(h, &Book{Preview: *r.Preview[h]}); err != nil {
			return err
		}
		m.meetHosts(h, r.Preview[h])
		m.outdateSurveys(h, r.Preview[h])
	}
	kept := *r
	kept.Preview = nil
	if !m.lands(r.Time) {
		kept.Time = p.latestTime()
	}
	p.Report, p.Adrift = &kept, nil
	m.boundBreaks(r.Progress)
	if m.isQuiet(p) {
		m.forgetPartialStart(p)
	}
	return nil
}

// lands reports whether a record of a second would land. One that would not moves no time.
func (m *Machine) lands(second int64) bool {
	h := hour.OfUnix(second)
	if m.state.Started || m.Whole {
		return second != 0 && !m.tooOld(h)
	}
	first, exists := m.nextHour()
	return second != 0 && (!exists || h >= first-m.window())
}

// timeAfter is a partition's time after a commit. The consumer cannot tell which records are too old
// to land. If those set its time, the others set it here, or one stuck clock of two would stop it for good.
func (m *Machine) timeAfter(c *wire.Commit, p *partition) int64 {
	if m.lands(c.Time) {
		return c.Time
	}
	latest := map[string]int64{}
	for _, s := range c.Segments {
		if s.Sets == nil || !m.lands(s.Hour.Start()) {
			continue
		}
		for name, second := range s.Sets.Hosts() {
			if second != 0 {
				latest[name] = max(latest[name], min(second, c.At.Unix()))
			}
		}
	}
	return cmp.Or(lowerMedian(slices.Collect(maps.Values(latest))), p.Time)
}
