package main

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/hourgate/hourgate/internal/wire"
)

// flagRaised is called when an hour gets its good flag, and checks that the hour deserves it.
func (o *oracle) flagRaised(p *process, t *hourTruth) {
	o.checkStandingFlag(t)
	if t.latest.Cause.Kind == wire.Accept {
		return
	}
	found := o.unproven(t, p.turn)
	if found == nil && t.accepted.step == 0 {
		found = o.undeserved(t, t.last)
	}
	if found != nil {
		fail(found.rule, "revision %d of %s is good %s, but %s", t.latest.Revision, t.hour, describe(t.latest), found.text)
	}
}

// unproven compares the folder, the manifest and the truth. It excuses damage that an operator has
// accepted, and damage done after the gate began its turn, which may have followed its listing.
func (o *oracle) unproven(t *hourTruth, turn moment) *violation {
	counts := func(damage moment) bool { return damage.step > t.accepted.step && damage.step < turn.step }
	if t.rejected {
		return broken("guarantee 4", "an operator has rejected it")
	}
	sizes, _ := o.folder(t.hour)
	for _, name := range slices.Sorted(maps.Keys(t.strays)) {
		if _, there := sizes[name]; there && counts(t.strays[name]) {
			return broken("guarantee 10", "its folder has %s, which no consumer wrote", name)
		}
	}
	var records int64
	untouched := len(t.strays) == 0
	for _, s := range t.segments {
		untouched = untouched && s.intact()
		switch {
		case s.published && counts(s.damaged):
			return broken("guarantee 10", "a file with %d of its records was deleted or cut short at %s", len(s.records), clock(s.damaged.second))
		case counts(s.damaged) && s.damaged.step < t.last.step && s.offset < t.last.read && (s.offset < t.first.read || !o.forgets()):
			return broken("guarantee 10", "a staged file with %d of its records was deleted or cut short at %s", len(s.records), clock(s.damaged.second))
		case s.published:
			records += int64(len(s.records))
		}
	}
	if !untouched || t.everAccepted && (t.setsDamaged || t.manifestDamaged.step > 0) {
		return nil
	}
	if why := o.mismatch(t.latest, sizes, records); why != "" {
		return broken("guarantee 10", "%s", why)
	}
	return nil
}

// mismatch compares a manifest with the folder of an hour whose files the operator has not touched.
func (o *oracle) mismatch(m *wire.Manifest, sizes map[string]int64, records int64) string {
	for _, f := range m.Files {
		s := o.segments[f.Name]
		if s == nil || sizes[path.Base(f.Name)] != f.Bytes || f.Records != int64(len(s.records)) {
			return fmt.Sprintf("the folder has no %s with %d bytes and %d records", f.Name, f.Bytes, f.Records)
		}
	}
	if len(m.Files) != len(sizes) {
		return fmt.Sprintf("the folder has %d files", len(sizes))
	}
	if m.Stats.CountActual+m.Findings.Unmeasured != records {
		return fmt.Sprintf("its files hold %d records", records)
	}
	return ""
}
