package machine

import (
	"maps"
	"slices"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/check"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/stats"
)

// reviseNext publishes the oldest ready hour whose next revision is due.
func (m *Machine) reviseNext(now time.Time) Action {
	for _, h := range slices.Sorted(maps.Keys(m.Hours.Work)) {
		if m.Hours.IsReady(h) && m.Hours.Checking[h] == 0 && !m.held[h] {
			if action := m.reviseIfDue(h, now); action != nil {
				return action
			}
		}
	}
	return nil
}

func (m *Machine) reviseIfDue(h hour.Hour, now time.Time) Action {
	w, wait := m.Hours.Work[h], m.Source.Readiness.ReviseAfter
	if w.isUnscheduled() {
		if _, question := m.latest(h); question != nil {
			return question
		}
		w.ReviseAt = w.LateSince.Add(doubled(wait, m.asked.latest[h].Reloads))
	}
	late := !w.LateSince.IsZero()
	// No more can come for an hour that is too old, and it would keep every later hour's statistics in use.
	due := late && (m.Hours.tooOld(h) || m.isTimeFor(h, w.ReviseAt, now))
	recount := !w.RecountSince.IsZero() && m.isTimeFor(h, w.RecountSince.Add(wait), now)
	if !due && !recount || len(m.waitsForImporter(h)) > 0 {
		return nil
	}
	previous, question := m.latest(h)
	if question != nil {
		return question
	}
	if due || previous != nil && previous.PurgedAt.IsZero() && (!m.Hours.tooOld(h) || previous.IsStandIn()) {
		measured, question := m.measure(h, previous, false)
		if question != nil {
			return question
		} else if due {
			return m.revise(h, previous, measured, wire.Cause{Kind: wire.LateRecords}, now)
		}
		// Late records keep their longer wait, unless that would leave _GOOD on an hour that is known to be bad.
		turnedBad := previous.IsGood() && check.Grade(m.Source.Checks.Loss, measured.Totals.PercentMissing) == event.Fail
		if previous.IsStandIn() || m.hasChanged(previous, measured) && (!late || turnedBad) {
			return m.revise(h, previous, measured, wire.Cause{Kind: wire.Recount}, now)
		}
	}
	m.Hours.dropRecount(h)
	return nil
}

// doubled doubles a wait some times, as long as that stays within a day.
func doubled(wait time.Duration, times int) time.Duration {
	for ; times > 0 && 2*wait <= 24*time.Hour; times-- {
		wait *= 2
	}
	return wait
}

// hasChanged reports whether other hours' records, or a partition that caught up, tell more of an hour.
func (m *Machine) hasChanged(previous *wire.Manifest, measured *Measurement) bool {
	failing := func(behind []wire.Behind) int {
		return len(slices.DeleteFunc(slices.Clone(behind), func(b wire.Behind) bool { return !check.FailsCoverage(m.Source, b) }))
	}
	was, is := previous.Findings, measured.Findings
	return measured.Totals.CountMissing != previous.Stats.CountMissing || is.Elsewhere != was.Elsewhere ||
		was.Outage != nil && is.Outage != nil && is.Outage.Seconds != was.Outage.Seconds ||
		failing(m.Partitions.stillBehind(previous, &m.Hours)) != failing(was.Behind)
}

// isTimeFor lets a revision wait up to max_wait longer for partitions that are behind. With only part
// of a late delivery, it would take the rest for lost.
func (m *Machine) isTimeFor(h hour.Hour, due, now time.Time) bool {
	if now.Before(due) {
		return false
	}
	clock := m.Partitions.clockFor(h, &m.Hours)
	caughtUp := m.Partitions.uncommitted(h) == 0 && (clock.quietFor > 0 || clock.second >= m.Hours.Work[h].CameAt)
	return caughtUp || now.Sub(due) >= m.Source.Readiness.MaxWait
}

// revise publishes everything committed for an hour, as it was just measured, as its next revision.
func (m *Machine) revise(h hour.Hour, previous *wire.Manifest, measured *Measurement, cause wire.Cause, now time.Time) *Plan {
	w, next, end := m.Hours.Unpublished(h), m.nextManifest(h, previous, cause, now), m.Policy.endOf(m, h)
	delete(m.Hours.Work, h)
	m.expired, m.listedUpTo = nil, 0 // This hour may be new among them.

	was, found := next.Findings, &next.Findings
	next.Stats, next.Findings, next.Path = measured.Totals, measured.Findings, measured.Path
	next.Stats.Revision = next.Revision
	found.Breaks, found.Vanished = m.Breaks.touching(h, m.whyStray(h), was.Breaks), slices.Concat(was.Vanished, w.Vanished)
	found.Followed, found.Dropped, found.Excused, found.LostManifest = was.Followed, was.Dropped, was.Excused, was.LostManifest
	if found.Behind = end.behind; previous != nil {
		found.Behind = m.Partitions.stillBehind(previous, &m.Hours)
	}
	if cause.Kind == wire.Close {
		next.Closing = &cause
	}
	switch missing := max(measured.Gaps.Count, m.Partitions.uncommitted(h)); {
	case end.cutShort || len(found.Behind) > 0 || cause.Kind == wire.Close || missing > measured.Gaps.Tolerated:
		next.Basis = event.Deadline
	case missing > 0:
		next.Basis = event.Tolerance
	default:
		next.Basis = event.Complete
	}
	m.noteSilentHosts(next, previous, measured, end)
	if measured.Rebuilt && was.Unnumbered == found.Unnumbered { // No file keeps that a time was ahead of the wall clock when it was read.
		found.Unusable = max(found.Unusable, min(was.Unusable, next.Stats.CountActual))
	}
	m.importer.listFiles(next, w.Followed, measured.ImporterFiles)
	next.Files, next.Quarantine = append(next.Files, w.Staged...), append(next.Quarantine, w.Quarantined...)
	reload := previous.IsGood() && (len(w.Staged) > 0 || w.Followed.Messages > 0)
	return m.judge(&Revision{Manifest: next, Figures: &measured.Figures, Reload: reload}, measured, now)
}

// nextManifest starts a revision as a copy of the one before.
func (m *Machine) nextManifest(h hour.Hour, previous *wire.Manifest, cause wire.Cause, now time.Time) *wire.Manifest {
	next := previous.Copy(m.Source.Name, h)
	next.Revision++
	next.Stats.Revision, next.Cause, next.ReadyAt, next.CheckedAt = next.Revision, cause, now.UTC(), time.Time{}
	return next
}

// maxSilentNamed keeps an event small.
const maxSilentNamed = 200

func (m *Machine) noteSilentHosts(next, previous *wire.Manifest, measured *Measurement, end ending) {
	silent := m.Hosts.silent(next.Hour, end)
	if !m.Hours.IsReady(next.Hour) {
		m.Hosts.noteShares(next.Hour, measured)
	}
	next.SilentHosts = append([]string{}, silent[:min(len(silent), maxSilentNamed)]...)
	next.Findings.SilentCount, next.Findings.SilentPercent = len(silent), m.Hosts.percentOf(silent)
	if !measured.Rebuilt || !m.Source.ExpectsHosts() || previous == nil || previous.Findings.SilentCount <= len(silent) {
		return
	}
	// An hour that was rebuilt may be older than what is remembered of the hosts. The hosts that its last
	// revision named stay silent, unless they have all delivered since.
	stillSilent := slices.ContainsFunc(previous.SilentHosts, func(name string) bool {
		return !slices.ContainsFunc(measured.Rows, func(r stats.Row) bool { return r.Host == name && r.CountActual > 0 })
	})
	if stillSilent || next.Stats.CountActual == previous.Stats.CountActual {
		next.SilentHosts = previous.SilentHosts
		next.Findings.SilentCount, next.Findings.SilentPercent = previous.Findings.SilentCount, previous.Findings.SilentPercent
	}
}
