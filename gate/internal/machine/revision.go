package machine

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/check"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/stats"
)

// longestWait caps the doubling of revise_after.
const longestWait = 24 * time.Hour

// reviseNext publishes the oldest ready hour whose next revision is due.
func (m *Machine) reviseNext(plan *Plan, now time.Time) error {
	for _, h := range slices.Sorted(maps.Keys(m.state.Hours)) {
		if !m.isReady(h) || plan.Publish != nil {
			break
		}
		if _, checking := m.state.Checking[h]; checking || m.held[h] {
			continue
		}
		if err := unlessRebuilding(m.reviseIfDue(plan, h, now)); err != nil {
			return err
		}
	}
	return nil
}

func (m *Machine) reviseIfDue(plan *Plan, h hour.Hour, now time.Time) error {
	w, after := m.state.Hours[h], m.Source.Readiness.ReviseAfter
	late := !w.LateSince.IsZero()
	if late && w.ReviseAt.IsZero() {
		wait, err := m.waitBeforeRevising(h)
		if err != nil {
			return err
		}
		w.ReviseAt = w.LateSince.Add(wait)
	}
	// No more can come for an hour that is too old, and it would hold on to every later book.
	due := late && (m.tooOld(h) || m.isTimeFor(h, w.ReviseAt, now))
	recount := !w.SuspectSince.IsZero() && m.isTimeFor(h, w.SuspectSince.Add(after), now)
	if !due && !recount || len(m.waitsForImporter(h)) > 0 {
		return nil
	}
	previous, err := m.latest(h)
	if err != nil {
		return err
	}
	if !due && (previous == nil || !previous.PurgedAt.IsZero() || m.tooOld(h) && !isLost(previous)) {
		m.clearSuspicion(h)
		return nil
	}
	s, err := m.measure(h, previous)
	switch {
	case err != nil:
		return err
	case due:
		return m.revise(plan, h, previous, s, wire.Cause{Kind: wire.LateRecords}, now)
	}
	// Late records keep their longer wait, unless that would leave _GOOD on an hour known to be bad.
	turnedBad := isGood(previous) && check.Grade(m.Source.Checks.Loss, s.totals.PercentMissing) == event.Fail
	if isLost(previous) || m.hasChanged(previous, s) && (!late || turnedBad) {
		return m.revise(plan, h, previous, s, wire.Cause{Kind: wire.Recount}, now)
	}
	m.clearSuspicion(h)
	return nil
}

func isGood(manifest *wire.Manifest) bool { return manifest != nil && manifest.Verdict() == event.Good }

func (m *Machine) clearSuspicion(h hour.Hour) {
	w := m.state.Hours[h]
	delete(m.fresh, h)
	if w.SuspectSince = (time.Time{}); w.LateSince.IsZero() {
		delete(m.state.Hours, h)
	}
}

// hasChanged reports whether other hours' records, or a partition that caught up, tell more of an hour.
func (m *Machine) hasChanged(previous *wire.Manifest, s *survey) bool {
	was, is := previous.Findings, s.findings
	return s.totals.CountMissing != previous.Stats.CountMissing || is.Elsewhere != was.Elsewhere ||
		was.Outage != nil && is.Outage != nil && is.Outage.Seconds != was.Outage.Seconds ||
		m.countFailing(m.stillBehind(previous)) != m.countFailing(was.Behind)
}

func (m *Machine) countFailing(behind []wire.Behind) (n int) {
	for _, b := range behind {
		if check.FailsCoverage(m.Source, b) {
			n++
		}
	}
	return n
}

// isTimeFor lets a revision wait up to max_wait longer for partitions that are behind. With only part
// of a late delivery, it would take the rest for lost.
func (m *Machine) isTimeFor(h hour.Hour, due, now time.Time) bool {
	if now.Before(due) {
		return false
	}
	clock := m.clockFor(h)
	caughtUp := m.uncommitted(h) == 0 && (clock.quietFor > 0 || clock.second >= m.state.Hours[h].CameAt)
	return caughtUp || now.Sub(due) >= m.Source.Readiness.MaxWait
}

// waitBeforeRevising doubles with each reload of a good hour.
func (m *Machine) waitBeforeRevising(h hour.Hour) (time.Duration, error) {
	wait := m.Source.Readiness.ReviseAfter
	previous, err := m.world.Manifest(h)
	if err != nil || !isGood(previous) {
		return wait, err
	}
	book, err := m.books.read(h)
	if err != nil {
		return 0, err
	}
	for i := 0; i < book.Reloads && 2*wait <= longestWait; i++ {
		wait *= 2
	}
	return wait, nil
}

// revise publishes everything committed for an hour, as it was just measured, as its next revision.
func (m *Machine) revise(plan *Plan, h hour.Hour, previous *wire.Manifest, s *survey, cause wire.Cause, now time.Time) error {
	m.expired = nil // This hour may be new among them.
	w := m.workOn(h)
	book, err := m.books.write(h)
	if err != nil {
		return err
	}
	book.Preview = stats.Sets{}
	if isGood(previous) && (len(w.Staged) > 0 || w.Followed.Messages > 0) {
		book.Reloads++
	}
	next := m.nextManifest(h, previous, cause, now)
	was := next.Findings
	next.Stats, next.Findings = s.totals, s.findings
	next.Stats.Revision = next.Revision
	found := &next.Findings
	found.Breaks, found.Vanished, found.Followed = m.breaksIn(h, was.Breaks), slices.Concat(was.Vanished, w.Vanished), was.Followed
	found.Dropped, found.Excused, found.LostManifest = was.Dropped, was.Excused, was.LostManifest
	sourceTime := m.sourceTime(h)
	if !m.isReady(h) {
		found.Behind = m.leaveBehind(h)
	} else if previous != nil {
		found.Behind = m.stillBehind(previous)
		sourceTime = max(sourceTime, m.mark(h)) // The hour is ready, so the source's time has been past its end.
	}
	if next.Basis = m.basis(h, s, sourceTime); len(found.Behind) > 0 || cause.Kind == wire.Close {
		next.Basis = event.Deadline
	}
	if cause.Kind == wire.Close {
		next.Closing = &cause
	}
	m.noteSilence(next, s, sourceTime)
	if book.Rebuilt {
		if m.Source.ExpectsHosts() {
			keepSilentHosts(next, previous, book)
		}
		if was.Unnumbered == found.Unnumbered { // No file keeps that a time was ahead of the wall clock when it was read.
			found.Unusable = max(found.Unusable, min(was.Unusable, next.Stats.CountActual))
		}
	}

	plan.Publish = &Publication{Manifest: next, Figures: &s.Figures}
	next.Quarantine = append(next.Quarantine, w.Quarantined...)
	if err := m.listImporterFiles(next, w.Followed); err != nil {
		return err
	}
	for _, f := range w.Staged {
		move, moved := m.moveTo(m.Names.Raw(h), f)
		plan.Publish.Moves, next.Files = append(plan.Publish.Moves, move), append(next.Files, moved)
	}
	delete(m.state.Hours, h)
	delete(m.fresh, h)
	clear(m.surveys)
	return m.judge(plan, now)
}

// copyOf returns a manifest that can be changed. That of nil is the hour's before any revision.
func (m *Machine) copyOf(h hour.Hour, manifest *wire.Manifest) *wire.Manifest {
	if manifest == nil {
		return &wire.Manifest{Source: m.Source.Name, Hour: h, Files: []wire.File{}, Quarantine: []wire.File{}}
	}
	c := *manifest
	c.Files, c.Quarantine = slices.Clone(c.Files), slices.Clone(c.Quarantine)
	return &c
}

// nextManifest starts a revision as a copy of the one before.
func (m *Machine) nextManifest(h hour.Hour, previous *wire.Manifest, cause wire.Cause, now time.Time) *wire.Manifest {
	next := m.copyOf(h, previous)
	next.Revision++
	next.Stats.Revision, next.Cause, next.ReadyAt, next.CheckedAt = next.Revision, cause, now.UTC(), time.Time{}
	next.Path, next.URL = m.world.URL(m.Names.Raw(h)), m.world.URL(m.Names.Manifest(h, next.Revision))
	return next
}

// dropVanished sets aside the hour's staged files that are gone or changed. Each fails the hour.
func (m *Machine) dropVanished(h hour.Hour) error {
	w := m.state.Hours[h]
	if w == nil || len(w.Staged) == 0 {
		return nil
	}
	sizes, err := m.world.Staged()
	if err != nil {
		return err
	}
	w.Staged = slices.DeleteFunc(w.Staged, func(f wire.File) bool {
		size, exists := sizes[path.Base(f.Name)]
		if exists && size == f.Bytes {
			return false
		}
		w.Vanished = append(w.Vanished, fmt.Sprintf("segment %s, with offsets %d to %d of %s, was deleted or changed in staging",
			path.Base(f.Name), f.Offsets.First, f.Offsets.Last, f.Offsets.Label()))
		return true
	})
	return nil
}
