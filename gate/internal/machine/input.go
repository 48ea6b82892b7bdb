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
		m.hear(message.Commit.Progress, now)
		return m.commit(message.Commit, now)
	case message.Report != nil:
		m.hear(message.Report.Progress, now)
		return m.report(message.Report)
	case message.Listing != nil:
		for _, topic := range message.Listing.Topics {
			m.list(topic, message.Listing.Every, now)
		}
	case message.Command != nil:
		m.queue(*message.Command)
	}
	return nil
}

// Reached tells the Machine how many offsets of the commits topic were unread at the last fetch.
func (m *Machine) Reached(unread int64, now time.Time) {
	if m.unread = max(unread, 0); m.unread == 0 {
		m.caughtUpAt = now
	}
}

// hear takes a consumer's word as a listing too, since the first release sends no other.
func (m *Machine) hear(p wire.Progress, now time.Time) {
	m.writtenAt = p.At
	m.list(p.Topic, 0, now)
	if known := m.partition(p.Partition); known.Earliest == 0 {
		known.Earliest, known.FirstTime = cmp.Or(p.Earliest, p.FirstTime), p.FirstTime
	}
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
	p.Position, p.Report = c.To, nil
	if c.Time != 0 {
		p.Traffic.add(c, p.Time)
		p.Time, p.Lead, p.Furthest = c.Time, c.Lead, max(p.Furthest, c.Furthest, c.Time)
	}
	m.notePassing(c.Progress)
	return nil
}

func (m *Machine) segment(s wire.Segment, cameAt int64, now time.Time) error {
	if m.tooOld(s.Hour) {
		if !s.Followed {
			m.state.Stale = append(m.state.Stale, m.quarantine(s.File, m.state.Next))
		}
		if !s.Followed && s.Sets != nil {
			m.tooLate += s.File.Records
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
	if r := m.rebuilds[s.Hour]; r != nil {
		r.since.absorb(more, m.Source.Limits.Hosts)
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
		if h != s.Hour && !m.tooOld(h) {
			m.suspect(h, cameAt, now)
		}
	}
	m.outdateSurveys(s.Hour, s.Sets)
	return nil
}

// suspect has a ready hour measured again, since its verdict may have changed with no record of its own.
func (m *Machine) suspect(h hour.Hour, cameAt int64, now time.Time) {
	if w := m.workOn(h); w.SuspectSince.IsZero() {
		w.SuspectSince, w.CameAt = now, cmp.Or(w.CameAt, cameAt)
	}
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
	kept.Preview, kept.Time = nil, cmp.Or(r.Time, p.latestTime())
	p.Report, p.Adrift, p.AtEnd = &kept, nil, r.Next >= r.End
	p.Furthest = max(p.Furthest, r.Furthest, r.Time)
	m.notePassing(r.Progress)
	m.boundBreaks(r.Progress)
	if m.isQuiet(p) {
		m.forgetPartialStart(p)
	}
	return nil
}
