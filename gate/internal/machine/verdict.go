package machine

import (
	"maps"
	"slices"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/check"
	"github.com/hourgate/hourgate/internal/hour"
)

// judge runs the built-in checks on a revision. The verdict follows at once, unless the user's own
// checks must run on the published hour first.
func (m *Machine) judge(r *Revision, measured *Measurement, now time.Time) *Plan {
	next := r.Manifest
	next.Stats.PercentChange, next.Stats.Verdict = measured.Baselines.Change(next.Stats.CountUnique), event.Pending
	next.Checks = check.BuiltIn(m.Source, next, measured.Baselines)
	if len(m.Source.Checks.Own) > 0 {
		m.Hours.Checking[next.Hour] = next.Revision
	} else {
		check.Conclude(next, now)
	}
	return m.plan(r)
}

// Checked is the results of the user's own checks on a revision.
type Checked struct {
	Hour     hour.Hour
	Revision int
	Results  []event.Check
}

// Unchecked returns the hours whose own checks are to be run, oldest first.
func (m *Machine) Unchecked() []hour.Hour {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.Hours.Checking)), func(h hour.Hour) bool { return m.finished[h].Revision != 0 })
}

// TakeChecks takes the results for one of those hours.
func (m *Machine) TakeChecks(c Checked) { m.finished[c.Hour] = c }

// concludeNext publishes the verdict of the oldest hour whose own checks have finished.
func (m *Machine) concludeNext(now time.Time) Action {
	for _, h := range slices.Sorted(maps.Keys(m.finished)) {
		pending, question := m.latest(h)
		if question != nil {
			return question
		}
		done := m.finished[h]
		delete(m.finished, h)
		delete(m.Hours.Checking, h)
		if pending != nil && pending.Revision == done.Revision && !pending.IsStandIn() {
			next := pending.Copy(m.Source.Name, h)
			next.Checks = slices.Concat(next.Checks, done.Results)
			check.Conclude(next, now)
			return m.plan(&Revision{Manifest: next, OnlyVerdict: true})
		}
		// Its manifest is lost, so that revision gets no verdict. The next is made at once.
		m.Hours.recount(h, 0, now.Add(-m.Source.Readiness.ReviseAfter))
	}
	return nil
}
