package machine

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// waits says why an hour is not ready, one sentence a cause. It is ready if there is none.
func (m *Machine) waits(h hour.Hour) ([]string, error) {
	if m.endsErr != nil {
		return []string{"the ends of the partitions are not confirmed: " + m.endsErr.Error()}, nil //nolint:nilerr // It is a reason to wait.
	}
	clock := m.clockFor(h)
	if m.shortOfMark(h, clock) {
		return m.waitsForOffsets(h, clock), nil
	}
	if m.Whole || clock.waitedOut || m.quietPast(h, clock) {
		return m.waitsForImporter(h), nil
	}
	waits, err := m.waitsForHosts(h, clock.second)
	if errors.Is(err, errRebuilding) || m.held[h] {
		m.hold(h)
		return []string{errRebuilding.Error()}, nil
	}
	return append(waits, m.waitsForImporter(h)...), err
}

// shortOfMark reports whether rule 1 holds an hour open. It is the usual case, and cheap to tell.
func (m *Machine) shortOfMark(h hour.Hour, clock sourceClock) bool {
	return !m.Whole && !m.quietPast(h, clock) && clock.second < m.mark(h)
}

// quietPast reports whether the whole source has been quiet for max_wait, and the hour over as long.
func (m *Machine) quietPast(h hour.Hour, clock sourceClock) bool {
	return clock.quietFor >= m.Source.Readiness.MaxWait && clock.quietUntil.Unix() >= h.End()+m.maxWait()
}

// maxNamed is how many partitions or hosts are named one by one.
const maxNamed = 10

// waitsForOffsets explains rule 1: the source's committed time must pass the hour's grace.
func (m *Machine) waitsForOffsets(h hour.Hour, clock sourceClock) (waits []string) {
	mark := words.Second(m.mark(h))
	if !clock.quietUntil.IsZero() {
		since := clock.quietUntil.Add(-clock.quietFor).Unix()
		return []string{fmt.Sprintf("the whole source has been quiet since %s, short of %s; unless records come, the hour closes at %s",
			words.Second(since), mark, words.Second(max(since, h.End())+m.maxWait()))}
	}
	patienceEnds := m.patienceEnds(h)
	for _, p := range m.state.Partitions {
		if m.isQuietFor(p, h) || p.timeFor(h) >= m.mark(h) || m.isLeftBehind(p, h, patienceEnds) {
			continue
		}
		var facts []string
		switch {
		case p.timeFor(h) != 0:
			facts = append(facts, fmt.Sprintf("is committed up to %s and must pass %s", words.Second(p.timeFor(h)), mark))
		case p.Report == nil:
			facts = append(facts, "has not reported yet")
		case p.Report.Time == 0 && len(p.Report.Uncommitted) > 0:
			facts = append(facts, "has had no record with a usable time")
		case p.Report.Time == 0 && p.Report.Next >= p.Report.End:
			facts = append(facts, fmt.Sprintf("has no records, and is not quiet until that has lasted %s", m.Source.Readiness.IdleAfter))
		default:
			facts = append(facts, "has committed nothing yet")
		}
		if n := p.uncommitted(h); n > 0 {
			facts = append(facts, fmt.Sprintf("holds %s of the hour uncommitted", words.Count(n, "record")))
		}
		if r := p.Report; r != nil && r.End > r.Next {
			facts = append(facts, fmt.Sprintf("has %s unread", words.Count(r.End-r.Next, "offset")))
		} else if r != nil && r.Time < m.mark(h) && (r.Time != 0 || len(r.Uncommitted) > 0) && !patienceEnds.IsZero() {
			facts = append(facts, "is waited for until "+words.Second(patienceEnds.Unix())+" by the wall clock")
		}
		waits = append(waits, "partition "+p.Label()+" "+strings.Join(facts, ", and "))
	}
	return firstFew(waits, "partition")
}

// waitsForHosts explains rule 2: every host must be past the grace, with few numbers missing.
func (m *Machine) waitsForHosts(h hour.Hour, sourceTime int64) (waits []string, err error) {
	for _, a := range m.absentees(h) {
		if deadline := m.givenUpAt(a.Latest, h); sourceTime < deadline {
			waits = append(waits, fmt.Sprintf("host %s was last seen at %s; it is waited for until the source's time is %s",
				words.Host(a.name), words.Second(a.Latest), words.Second(deadline)))
		}
	}
	waits = firstFew(waits, "host")
	s, err := m.surveyToWaitOn(h, sourceTime)
	if err != nil {
		return nil, err
	}
	if holes, deadline, byHost := s.holesAfter(sourceTime); holes > m.tolerated(s) {
		waits = append(waits, fmt.Sprintf("%s missing, more than the %d tolerated (%s); they are waited for until the source's time is %s",
			words.Count(holes, "number"), m.tolerated(s), words.Hosts(wire.MostOf(byHost)), words.Second(deadline)))
	}
	if n := m.uncommitted(h); n > m.tolerated(s) && sourceTime < h.End()+m.maxWait() {
		waits = append(waits, fmt.Sprintf("%s of the hour came late and await a commit", words.Count(n, "record")))
	}
	return waits, nil
}

// surveyToWaitOn makes do with an outdated survey for as long as it holds the hour open.
func (m *Machine) surveyToWaitOn(h hour.Hour, sourceTime int64) (*survey, error) {
	if s := m.surveys[h]; s != nil {
		if holes, _, _ := s.holesAfter(sourceTime); holes > m.tolerated(s) {
			return s, nil
		}
	}
	return m.survey(h)
}

func firstFew(waits []string, noun string) []string {
	if len(waits) <= maxNamed+1 {
		return waits
	}
	return append(waits[:maxNamed], fmt.Sprintf("so it is with %s", words.Count(int64(len(waits)-maxNamed), "more "+noun)))
}

func (m *Machine) tolerated(s *survey) int64 {
	return int64(float64(s.totals.CountActual) * m.Source.Readiness.Tolerance / 100)
}

func (m *Machine) uncommitted(h hour.Hour) (n int64) {
	for _, p := range m.state.Partitions {
		n += p.uncommitted(h)
	}
	return n
}

// basis says what was given up for an hour to be ready.
func (m *Machine) basis(h hour.Hour, s *survey, sourceTime int64) event.Basis {
	holes, _, _ := s.holesAfter(math.MinInt64)
	missing := max(holes, m.uncommitted(h))
	givenUp := missing > m.tolerated(s) || !m.Whole && sourceTime < m.mark(h)
	for _, a := range m.absentees(h) {
		givenUp = givenUp || !m.Whole || sourceTime >= m.givenUpAt(a.Latest, h)
	}
	switch {
	case givenUp:
		return event.Deadline
	case missing > 0:
		return event.Tolerance
	}
	return event.Complete
}

// sourceTime is the source's time for an hour. Input in any order has none, so there it is how far
// most hosts have come.
func (m *Machine) sourceTime(h hour.Hour) int64 {
	if !m.Whole {
		return m.clockFor(h).second
	}
	var latest []int64
	for _, o := range m.state.Hosts {
		latest = append(latest, -o.Latest)
	}
	return -lowerMedian(latest)
}

// closeNext makes the next hour ready, if it is.
func (m *Machine) closeNext(plan *Plan, now time.Time) error {
	if m.endsErr != nil || now.Sub(m.askedAt) >= askEvery {
		m.refresh(now)
	}
	h, exists := m.nextHour()
	if !exists || m.held[h] || m.Whole && len(m.state.Checking) > 0 { // So that a replay's events are always the same.
		return nil
	}
	if m.shortOfMark(h, m.clockFor(h)) {
		return nil
	}
	if waits, err := m.waits(h); len(waits) > 0 || err != nil {
		return err
	}
	m.refresh(now)
	if waits, err := m.waits(h); len(waits) > 0 || err != nil {
		return err
	}
	return m.close(plan, h, wire.Cause{Kind: wire.Closed}, now)
}
