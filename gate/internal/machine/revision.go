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
		if _, checking := m.state.Checking[h]; checking {
			continue
		}
		if err := m.reviseIfDue(plan, h, now); err != nil {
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
	previous, err := m.world.Manifest(h)
	if err != nil {
		return err
	}
	if due {
		return m.revise(plan, h, previous, wire.Cause{Kind: wire.LateRecords}, now)
	}
	w.SuspectSince = time.Time{}
	if !late {
		delete(m.state.Hours, h)
	}
	if previous == nil || m.tooOld(h) {
		return nil
	}
	s, err := m.survey(h)
	if err != nil {
		return err
	}
	// Late records keep their longer wait, unless that would leave _GOOD on an hour known to be bad.
	turnedBad := previous.Verdict() == event.Good && check.Grade(m.Source.Checks.Loss, s.totals.PercentMissing) == event.Fail
	if s.totals.CountMissing == previous.Stats.CountMissing || late && !turnedBad {
		return nil
	}
	return m.revise(plan, h, previous, wire.Cause{Kind: wire.Recount}, now)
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
	if err != nil || previous == nil || previous.Verdict() != event.Good {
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

// revise publishes everything committed for an hour as its next revision.
func (m *Machine) revise(plan *Plan, h hour.Hour, previous *wire.Manifest, cause wire.Cause, now time.Time) error {
	m.expired = nil // This hour may be new among them.
	w := m.workOn(h)
	book, err := m.books.write(h)
	if err != nil {
		return err
	}
	book.Preview = stats.Sets{}
	if previous != nil && previous.Verdict() == event.Good && (len(w.Staged) > 0 || w.Followed.Messages > 0) {
		book.Reloads++
	}
	s, err := m.survey(h)
	if err != nil {
		return err
	}
	next := m.nextManifest(h, previous, cause, now)
	next.Stats, next.Findings = s.totals, s.findings
	next.Stats.Revision = next.Revision
	next.Findings.Breaks = m.breaksIn(h)
	if previous != nil {
		next.Findings.Vanished, next.Findings.Followed = previous.Findings.Vanished, previous.Findings.Followed
	}
	sourceTime := m.sourceTime(h)
	if previous != nil && !m.Whole {
		sourceTime = max(sourceTime, m.mark(h)) // It got there once, or there would be no late records.
	}
	next.Basis = m.basis(h, s, sourceTime)
	m.noteSilence(next, s, sourceTime)

	plan.Publish = &Publication{Manifest: next, Figures: &s.Figures}
	next.Quarantine = append(next.Quarantine, w.Quarantined...)
	if err := m.listImporterFiles(next, w.Followed); err != nil {
		return err
	}
	if err := m.moveStaged(plan.Publish, w.Staged); err != nil {
		return err
	}
	delete(m.state.Hours, h)
	clear(m.surveys)
	return m.judge(plan, now)
}

// nextManifest starts a revision as a copy of the one before.
func (m *Machine) nextManifest(h hour.Hour, previous *wire.Manifest, cause wire.Cause, now time.Time) *wire.Manifest {
	next := wire.Manifest{Source: m.Source.Name, Hour: h, Files: []wire.File{}, Quarantine: []wire.File{}}
	if previous != nil {
		next = *previous
		next.Files, next.Quarantine = slices.Clone(next.Files), slices.Clone(next.Quarantine)
	}
	next.Revision++
	next.Stats.Revision, next.Cause, next.ReadyAt, next.CheckedAt = next.Revision, cause, now.UTC(), time.Time{}
	next.Path, next.URL = m.world.URL(m.Names.Raw(h)), m.world.URL(m.Names.Manifest(h, next.Revision))
	return &next
}

// moveStaged adds files to the publication. One that is gone from staging fails the hour.
func (m *Machine) moveStaged(p *Publication, files []wire.File) error {
	if len(files) == 0 {
		return nil
	}
	sizes, err := m.world.Staged()
	if err != nil {
		return err
	}
	for _, f := range files {
		if size, exists := sizes[path.Base(f.Name)]; !exists || size != f.Bytes {
			found := &p.Manifest.Findings
			found.Vanished = append(slices.Clip(found.Vanished), fmt.Sprintf("segment %s, with offsets %d to %d of %s, was deleted or changed in staging",
				path.Base(f.Name), f.Offsets.First, f.Offsets.Last, f.Offsets.Label()))
			continue
		}
		move, moved := m.moveTo(m.Names.Raw(p.Manifest.Hour), f)
		p.Moves, p.Manifest.Files = append(p.Moves, move), append(p.Manifest.Files, moved)
	}
	return nil
}
