package machine

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// maxCommands bounds both those that wait and the outcomes kept.
const maxCommands = 200

func (m *Machine) queue(c wire.Command) {
	if len(m.state.Commands) >= maxCommands {
		m.record(wire.Outcome{ID: c.ID, Refusal: fmt.Sprintf("%d commands are waiting already", maxCommands)})
		return
	}
	delete(m.fresh, c.Hour) // A file may have been put back since.
	m.state.Commands = append(m.state.Commands, c)
}

func (m *Machine) record(o wire.Outcome) {
	m.state.Outcomes = append(m.state.Outcomes, o)
	m.state.Outcomes = m.state.Outcomes[max(0, len(m.state.Outcomes)-maxCommands):]
}

// obeyNext carries out the first command whose hour is neither being checked nor waiting for a rebuild.
func (m *Machine) obeyNext(plan *Plan, now time.Time) (err error) {
	at := slices.IndexFunc(m.state.Commands, func(c wire.Command) bool { return m.state.Checking[c.Hour] == 0 && !m.held[c.Hour] })
	if at < 0 {
		return nil
	}
	c := m.state.Commands[at]
	outcome := wire.Outcome{ID: c.ID}
	switch c.Kind {
	case wire.Retire:
		outcome.Refusal = m.retire(c.Host)
	case wire.Reload:
		outcome.Rerun = c.Rerun
	case wire.Accept, wire.Reject, wire.Recheck:
		outcome.Refusal, err = m.rule(plan, c, now)
	case wire.Close:
		outcome.Refusal, err = m.closeByHand(plan, c, now)
	default:
		outcome.Refusal = fmt.Sprintf("this gate does not know the command %.40q", c.Kind)
	}
	if err != nil {
		return err
	}
	m.state.Commands = slices.Delete(m.state.Commands, at, at+1)
	if plan.Publish != nil {
		outcome.Revision = plan.Publish.Manifest.Revision
	}
	m.record(outcome)
	return nil
}

func (m *Machine) isRechecking(h hour.Hour) bool {
	return slices.ContainsFunc(m.state.Commands, func(c wire.Command) bool { return c.Kind == wire.Recheck && c.Hour == h })
}

// closeByHand ends the wait for the oldest open hour.
func (m *Machine) closeByHand(plan *Plan, c wire.Command, now time.Time) (refusal string, err error) {
	m.refresh(now)
	switch next, exists := m.nextHour(); {
	case m.isReady(c.Hour):
		return fmt.Sprintf("hour %s is not open", c.Hour), nil
	case !exists:
		return "no hour is open", nil
	case c.Hour != next:
		return fmt.Sprintf("hours close in order, and the oldest open one is %s", next), nil
	case c.Hour > hour.Of(now):
		return fmt.Sprintf("hour %s has not begun", c.Hour), nil
	}
	if waits := m.waitsForImporter(c.Hour); len(waits) > 0 {
		return "the hour has records that are not landed: " + waits[0], nil
	}
	return "", m.close(plan, c.Hour, c.Cause, now)
}

// retire forgets a host. If it comes back, it is a new one.
func (m *Machine) retire(name string) (refusal string) {
	if m.state.Hosts[name] == nil {
		return "no host " + words.Host(name) + " is expected"
	}
	delete(m.state.Hosts, name)
	clear(m.surveys)
	return ""
}

func (m *Machine) rule(plan *Plan, c wire.Command, now time.Time) (refusal string, err error) {
	previous, err := m.latest(c.Hour)
	if err != nil {
		return "", err
	}
	if previous == nil {
		return fmt.Sprintf("hour %s is not ready", c.Hour), nil
	}
	if !previous.PurgedAt.IsZero() {
		return fmt.Sprintf("retention has purged hour %s", c.Hour), nil
	}
	if c.Seen != 0 && c.Seen != previous.Revision {
		return fmt.Sprintf("hour %s has moved on from revision %d to %d; look at it again", c.Hour, c.Seen, previous.Revision), nil
	}
	if c.Kind == wire.Recheck {
		return m.recheck(plan, previous, c.Cause, now)
	}
	if isLost(previous) {
		return fmt.Sprintf("the manifest of %s, revision %d, is missing or damaged; recheck the hour first", c.Hour, previous.Revision), nil
	}

	// A ruling is on the files and results that the operator saw. Late records go on waiting.
	next := m.nextManifest(c.Hour, previous, c.Cause, now)
	next.Checks = withoutRuling(next.Checks)
	next.Ruling = &c.Cause
	if c.Kind == wire.Accept {
		dropFlawed(next)
		next.Accepted = map[string]float64{}
		maps.Copy(next.Accepted, previous.Accepted)
		for i, result := range next.Checks {
			switch result.Status {
			case event.Fail:
				next.Accepted[result.Name] = math.Abs(result.Value)
			case event.Error: // It measured nothing, so it excuses nothing in a later revision.
				excuse(&next.Checks[i])
			}
		}
	}
	plan.Publish = &Publication{Manifest: next}
	plan.Events = append(plan.Events, next.Event(event.PartitionReady, now))
	conclude(plan, now)
	return "", nil
}

// recheck judges an hour afresh: with no ruling, and with any files that an accept dropped.
func (m *Machine) recheck(plan *Plan, previous *wire.Manifest, cause wire.Cause, now time.Time) (refusal string, err error) {
	h := previous.Hour
	if waits := m.waitsForImporter(h); len(waits) > 0 {
		return "the hour has late records that are not landed: " + waits[0], nil
	}
	afresh := m.copyOf(h, previous)
	afresh.Accepted, afresh.Ruling, afresh.Findings.Excused = nil, nil, nil
	afresh.Files, afresh.Findings.Dropped = append(afresh.Files, afresh.Findings.Dropped...), nil
	s, err := m.measure(h, afresh)
	if err != nil {
		return "", err
	}
	// Another importer's files cannot be counted again, but with nothing new the figures still stand.
	if afresh.Findings.Followed > 0 && len(s.findings.Uncounted) > 0 && m.committed(h) == 0 && !isLost(previous) {
		plan.Publish = &Publication{Manifest: m.nextManifest(h, afresh, cause, now)}
		return "", m.judge(plan, now)
	}
	return "", m.revise(plan, h, afresh, s, cause, now)
}
