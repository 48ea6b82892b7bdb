package machine

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/check"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// judge runs the built-in checks on the revision that a plan publishes. The verdict follows at
// once, unless the user's own checks must run on the published hour first.
func (m *Machine) judge(plan *Plan, now time.Time) error {
	next := plan.Publish.Manifest
	past, err := m.baselines(next.Hour)
	if err != nil {
		return err
	}
	next.Stats.PercentChange, next.Stats.Verdict = past.Change(next.Stats.CountUnique), event.Pending
	next.Checks = check.BuiltIn(m.Source, next, past)
	plan.Events = append(plan.Events, next.Event(event.PartitionReady, now))
	if len(m.Source.Checks.Own) > 0 {
		m.state.Checking[next.Hour] = next.Revision
	} else {
		conclude(plan, now)
	}
	return nil
}

func (m *Machine) baselines(h hour.Hour) (past check.Baselines, err error) {
	for i := range past {
		_, row, err := m.baseline(h - hour.Hour(i+1)*hour.Week)
		if err != nil {
			return past, err
		}
		if row != nil {
			past[i] = row.CountUnique
		}
	}
	return past, nil
}

// baseline returns an hour's figures if they are fit to compare with, and its manifest unless they were imported.
func (m *Machine) baseline(h hour.Hour) (manifest *wire.Manifest, row *event.Stats, err error) {
	if manifest, err = m.world.Manifest(h); err != nil {
		return nil, nil, err
	}
	if manifest != nil && manifest.Stats.CountActual > 0 && check.HasAllItsRecords(m.Source, manifest) {
		row = &manifest.Stats
	} else { // The old importer may have had the hour whole.
		manifest = nil
		row, err = m.world.Imported(h)
	}
	if row == nil || check.Grade(m.Source.Checks.Loss, row.PercentMissing) == event.Fail {
		return nil, nil, err
	}
	return manifest, row, nil
}

// Checking returns the hours whose own checks are to be run, oldest first.
func (m *Machine) Checking() []hour.Hour {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.state.Checking)), func(h hour.Hour) bool {
		_, finished := m.results[h]
		return finished
	})
}

// Checked takes the results of a revision's own checks. Those of an older revision are dropped.
func (m *Machine) Checked(h hour.Hour, revision int, results []event.Check) {
	if m.state.Checking[h] == revision {
		m.results[h] = results
	}
}

// concludeNext publishes the verdict of the oldest hour whose own checks have finished.
func (m *Machine) concludeNext(plan *Plan, now time.Time) error {
	if len(m.results) == 0 {
		return nil
	}
	h := slices.Min(slices.Collect(maps.Keys(m.results)))
	pending, err := m.world.Manifest(h)
	if err != nil {
		return err
	}
	if pending == nil || pending.Revision != m.state.Checking[h] {
		// Its manifest is lost, so that revision gets no verdict. The next is made at once.
		delete(m.results, h)
		delete(m.state.Checking, h)
		m.suspect(h, 0, now.Add(-m.Source.Readiness.ReviseAfter))
		return nil
	}
	next := *pending
	next.Checks = slices.Concat(next.Checks, m.results[h])
	delete(m.results, h)
	delete(m.state.Checking, h)
	plan.Publish = &Publication{Manifest: &next}
	conclude(plan, now)
	return nil
}

// rulingCheck shows an operator's ruling among the checks, so that the verdict follows from them.
const rulingCheck = "operator"

func withoutRuling(checks []event.Check) []event.Check {
	return slices.DeleteFunc(slices.Clone(checks), func(c event.Check) bool { return c.Name == rulingCheck })
}

func excuse(c *event.Check) { c.Status, c.Message = event.Warn, c.Message+" (accepted)" }

// conclude gives the verdict from the checks and any ruling, and announces it.
func conclude(plan *Plan, now time.Time) {
	next := plan.Publish.Manifest
	for i, c := range next.Checks {
		if c.Name == "coverage" && hasNewFlaw(next.Findings) {
			continue
		}
		if limit, accepted := next.Accepted[c.Name]; accepted && math.Abs(c.Value) <= limit && c.Status == event.Fail {
			excuse(&next.Checks[i])
		}
	}
	if r := next.Ruling; r != nil {
		c := event.Check{Name: rulingCheck, Status: event.Pass, Message: fmt.Sprintf("accepted by %s: %s", r.By, r.Reason)}
		if r.Kind == wire.Reject {
			c.Status, c.Message = event.Fail, fmt.Sprintf("rejected by %s: %s", r.By, r.Reason)
		}
		next.Checks = append(next.Checks, c)
	}
	next.Stats.Verdict, next.CheckedAt = check.Verdict(next.Checks), now.UTC()
	kind := event.PartitionGood
	if next.Verdict() == event.Bad {
		kind = event.PartitionBad
	}
	plan.Events = append(plan.Events, next.Event(kind, now))
}
