package machine

import (
	"fmt"
	"slices"
	"time"

	"github.com/hourgate/hourgate/gate/internal/check"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// refusal says why a command is not carried out.
type refusal string

func refuse(format string, args ...any) Action { return refusal(fmt.Sprintf(format, args...)) }

// retired counts the hosts that a command has retired.
type retired int

// obeyNext carries out the first command whose hour is neither being checked nor waiting for a rebuild.
func (m *Machine) obeyNext(now time.Time) Action {
	at := slices.IndexFunc(m.Operator.Commands, func(c wire.Command) bool { return m.Hours.Checking[c.Hour] == 0 && !m.held[c.Hour] })
	if at < 0 {
		return nil
	}
	c := m.Operator.Commands[at]
	outcome := wire.Outcome{ID: c.ID, Rerun: c.Rerun}
	var plan *Plan
	switch action := m.obey(c, now).(type) {
	case nil:
		plan = m.Save()
	case retired:
		outcome.Retired, plan = int(action), m.Save()
	case refusal:
		outcome.Refusal, plan = string(action), m.Save()
	case *Plan:
		outcome.Revision, plan = action.Publish.Manifest.Revision, action
	default:
		return action
	}
	m.Operator.Commands = slices.Delete(m.Operator.Commands, at, at+1)
	m.Operator.record(outcome)
	return plan
}

// obey returns a revision's plan, a question, a refusal, a count of retired hosts, or nil for a command that needs no revision.
func (m *Machine) obey(c wire.Command, now time.Time) Action {
	switch c.Kind {
	case wire.Retire:
		if count := m.Hosts.retire(c.Host); count > 0 {
			return retired(count)
		}
		return refuse("no host %s is expected", words.Host(c.Host))
	case wire.Purge:
		return m.purgeByHand(c, now)
	case wire.PurgeQuarantined:
		return m.purgeQuarantined(c)
	case wire.Reload: // The loaders read it themselves. Those of the first release look for its outcome.
		return nil
	case wire.Accept, wire.Reject, wire.Recheck:
		return m.rule(c, now)
	case wire.Close:
		return m.closeByHand(c, now)
	}
	return refuse("this gate does not know the command %.40q", c.Kind)
}

// closeByHand ends the wait for the oldest open hour.
func (m *Machine) closeByHand(c wire.Command, now time.Time) Action {
	switch next, exists := m.Policy.nextHour(m); {
	case !m.asked.ends:
		return AskEnds{m.Partitions.Topics}
	case m.Hours.IsReady(c.Hour):
		return refuse("hour %s is not open", c.Hour)
	case !exists:
		return refuse("no hour is open")
	case c.Hour != next:
		return refuse("hours close in order, and the oldest open one is %s", next)
	case c.Hour > hour.Of(now):
		return refuse("hour %s has not begun", c.Hour)
	}
	if waits := m.waitsForImporter(c.Hour); len(waits) > 0 {
		return refuse("the hour has records that are not landed: %s", waits[0])
	}
	return m.close(c.Hour, c.Cause, now)
}

func (m *Machine) rule(c wire.Command, now time.Time) Action {
	previous, question := m.latest(c.Hour)
	switch {
	case question != nil:
		return question
	case previous == nil:
		return refuse("hour %s is not ready", c.Hour)
	case previous.Purge != nil:
		return refuse("%s has purged hour %s", previous.Purge.By, c.Hour)
	case !previous.PurgedAt.IsZero():
		return refuse("retention has purged hour %s", c.Hour)
	case c.Seen != 0 && c.Seen != previous.Revision:
		return refuse("hour %s has moved on from revision %d to %d; look at it again", c.Hour, c.Seen, previous.Revision)
	case c.Kind == wire.Recheck:
		return m.recheck(previous, c.Cause, now)
	case previous.IsStandIn():
		return refuse("the manifest of %s, revision %d, is missing or damaged; recheck the hour first", c.Hour, previous.Revision)
	}
	// A ruling is on the files and results that the operator saw. Late records go on waiting.
	next := m.nextManifest(c.Hour, previous, c.Cause, now)
	check.Rule(next, c.Cause, now)
	return m.plan(&Revision{Manifest: next})
}

// recheck judges an hour afresh: with no ruling, and with any files that an accept dropped.
func (m *Machine) recheck(previous *wire.Manifest, cause wire.Cause, now time.Time) Action {
	h := previous.Hour
	if waits := m.waitsForImporter(h); len(waits) > 0 {
		return refuse("the hour has late records that are not landed: %s", waits[0])
	}
	afresh := previous.Afresh()
	measured, question := m.measure(h, afresh, true)
	if question != nil {
		return question
	}
	// Another importer's files cannot be counted again, but with nothing new the figures still stand.
	if afresh.Findings.Followed > 0 && len(measured.Findings.Uncounted) > 0 && m.Hours.Unpublished(h).messages() == 0 && !previous.IsStandIn() {
		return m.judge(&Revision{Manifest: m.nextManifest(h, afresh, cause, now)}, measured, now)
	}
	return m.revise(h, afresh, measured, cause, now)
}
