package main

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

func (o *oracle) manifestWritten(name string) {
	m := &wire.Manifest{}
	o.document(name, m)
	t, before := o.hour(m.Hour), 0
	if t.latest != nil {
		before = t.latest.Revision
	}
	switch {
	case !m.PurgedAt.IsZero():
		o.purge(t, m)
		return
	case m.Revision < before || m.Revision == t.announced && t.concluded:
		fail("guarantee 3", "revision %d of %s is written again, after revision %d was announced", m.Revision, m.Hour, t.announced)
	case m.Revision > before:
		o.newRevision(t, m)
	}
	t.latest = m
	o.checkStandingFlag(t)
}

func (o *oracle) newRevision(t *hourTruth, m *wire.Manifest) {
	if t.last = o.decided; t.latest == nil {
		t.first = o.decided
		if o.decided.second < t.hour.End() && t.closed.step == 0 {
			fail("early close", "%s is ready before it is over", t.hour)
		}
	}
	kind := m.Cause.Kind
	if kind != wire.Accept && kind != wire.Reject && kind != wire.Recheck {
		return
	}
	if c, sent := o.issued[m.Cause.Reason]; !sent || c.Kind != kind || c.Hour != t.hour {
		fail("guarantee 3", "revision %d of %s obeys %+v, which was not sent, or was obeyed before", m.Revision, t.hour, m.Cause)
	}
	delete(o.issued, m.Cause.Reason)
	if t.accepted, t.rejected = (moment{}), kind == wire.Reject; kind == wire.Accept {
		t.accepted, t.everAccepted = o.moment(), true
	}
}

func (o *oracle) purge(t *hourTruth, m *wire.Manifest) {
	if keep := o.lenient.retention; keep == 0 || o.second() < t.hour.End()+keep {
		fail("guarantee 1", "%s is purged, though no retention has run out", t.hour)
	}
	o.log("retention purges %s", t.hour)
	t.purged = true
	for _, s := range t.segments {
		s.purged = s.purged || s.published || s.refused
	}
	for _, f := range m.Quarantine {
		if s := o.segments[f.Name]; s != nil {
			s.purged = true
		}
	}
	for _, s := range o.under(o.names.Quarantine(t.hour)) {
		s.purged = true
	}
}

// announced checks events as a subscriber gets them.
func (o *oracle) announced(events []event.Event) {
	for _, e := range events {
		t, revision := o.hour(hour.Of(e.Data.Hour)), e.Data.Revision
		o.checkOrder(t, e)
		if t.latest == nil || t.latest.Revision != revision {
			fail("guarantee 2", "%s is announced without its manifest", e.ID)
		}
		o.checkQuarantineCount(t, e)
		_, flags := o.folder(t.hour)
		want := o.decided.settings.ready
		if e.Type != event.PartitionReady {
			o.log("%s %s", e.ID, describe(t.latest))
			o.checkResults(t, e)
			want = slices.Concat(want, o.decided.settings.checked)
		}
		if e.Type == event.PartitionGood {
			want = slices.Concat(want, o.decided.settings.good)
		}
		for _, flag := range want {
			if !slices.Contains(flags, flag) {
				fail("guarantee 2", "%s is announced without %s", e.ID, flag)
			}
		}
		for _, s := range t.segments {
			if s.intact() && lists(t.latest, path.Base(s.path)) && !s.published {
				fail("guarantee 2", "%s is announced while %s is not in place", e.ID, short(s.path))
			}
		}
	}
}

func (o *oracle) checkOrder(t *hourTruth, e event.Event) {
	revision := e.Data.Revision
	switch ready := e.Type == event.PartitionReady; {
	case ready && (revision != t.announced+1 || t.announced > 0 && !t.concluded && t.manifestDamaged.step == 0):
		fail("guarantee 3", "%s follows revision %d, which has its verdict: %t", e.ID, t.announced, t.concluded)
	case !ready && (revision != t.announced || t.concluded):
		fail("guarantee 3", "%s is repeated, or does not follow its partition-ready", e.ID)
	case ready && revision == 1 && t.hour < o.lastReady && t.hour >= hour.OfUnix(o.fleet.life.from) && !o.forgets():
		fail("guarantee 3", "%s follows the first revision of %s", e.ID, o.lastReady)
	default:
		t.announced, t.concluded, o.lastReady = revision, !ready, max(o.lastReady, t.hour)
	}
}

// checkResults holds a verdict's event to its manifest, and its checks to what they could measure.
func (o *oracle) checkResults(t *hourTruth, e event.Event) {
	if good := e.Type == event.PartitionGood; good != (t.latest.Verdict() == event.Good) || good != (e.Data.Stats.Verdict == event.Good) {
		fail("guarantee 2", "%s is announced, but the manifest says %s", e.ID, t.latest.Verdict())
	}
	numbered := slices.ContainsFunc(t.segments, func(s *segment) bool {
		return (s.published || !s.intact()) && slices.ContainsFunc(s.records, func(r *record) bool { return r.run != nil && !r.unnumbered })
	})
	for _, c := range e.Data.Checks {
		if c.Status != event.Pass {
			continue
		}
		// No run is a week long, so drift never has a baseline.
		if c.Name == "drift" || !numbered && (c.Name == "loss" || c.Name == "duplicates") {
			fail("guarantee 11", "%s passes %s with nothing to measure: %q", e.ID, c.Name, c.Message)
		}
	}
}

func describe(m *wire.Manifest) string {
	var out strings.Builder
	fmt.Fprintf(&out, "(%s, %s): %d files, %d records, %d missing", m.Cause.Kind, m.Basis, len(m.Files), m.Stats.CountActual, m.Stats.CountMissing)
	for _, c := range m.Checks {
		if c.Status == event.Fail || c.Status == event.Error {
			fmt.Fprintf(&out, "; %s: %s", c.Name, c.Message)
		}
	}
	return out.String()
}
