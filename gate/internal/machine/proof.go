package machine

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/check"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/wire"
)

// NeedsProof reports whether the plan's verdict depends on the hour's folder.
func (p *Plan) NeedsProof() bool { return p.Publish != nil && p.Publish.Manifest.PurgedAt.IsZero() }

// Prove compares a revision with a listing of its folder, taken once its files are in place. Sizes are
// by name. It reports whether that changed the plan, which must then be stored again before it goes on.
func (m *Machine) Prove(plan *Plan, sizes map[string]int64) (changed bool) {
	next := plan.Publish.Manifest
	found := m.mismatches(next, maps.Clone(sizes))
	if slices.Equal(found, next.Findings.Mismatches) {
		return false
	}
	next.Findings.Mismatches = found
	next.Checks = withoutRuling(next.Checks)
	next.Checks[slices.IndexFunc(next.Checks, func(c event.Check) bool { return c.Name == "coverage" })] = check.Coverage(m.Source, next)
	if next.Verdict() != event.Pending {
		plan.Events = plan.Events[:len(plan.Events)-1]
		conclude(plan, next.CheckedAt)
	}
	return true
}

func (m *Machine) mismatches(next *wire.Manifest, unlisted map[string]int64) (found []wire.Flaw) {
	for _, f := range next.Files {
		size, exists := unlisted[path.Base(f.Name)]
		delete(unlisted, path.Base(f.Name))
		switch {
		case f.Foreign:
		case !exists:
			found = append(found, wire.Flaw{Name: f.Name, Why: "is missing"})
		case size != f.Bytes:
			found = append(found, wire.Flaw{Name: f.Name, Why: fmt.Sprintf("has %d bytes, but the manifest says %d", size, f.Bytes)})
		}
	}
	shared := m.Origin.Follows && (m.TakeOver == nil || next.Findings.Followed > 0 || next.Hour <= hour.Of(m.TakeOver.At))
	for _, name := range slices.Sorted(maps.Keys(unlisted)) {
		if _, isSegment := layout.ParseSegmentName(name); strings.IndexAny(name, "_.") != 0 && (isSegment || !shared) {
			found = append(found, wire.Flaw{Name: path.Join(m.Names.Raw(next.Hour), name), Why: "is in the folder, but not in the manifest"})
		}
	}
	f := next.Findings
	explained := f.Followed > 0 || len(f.Vanished)+len(f.Uncounted)+len(f.Dropped) > 0
	if listed, counted := wire.Records(next.Files), next.Stats.CountActual+f.Unmeasured; listed != counted && !explained {
		found = append(found, wire.Flaw{Why: fmt.Sprintf("the files hold %d records, but the figures count %d; a recheck counts them again", listed, counted)})
	}
	return found
}

// dropFlawed takes the missing and damaged files out of an accepted revision, so that it can be loaded.
func dropFlawed(next *wire.Manifest) {
	flawed := map[string]bool{}
	next.Findings.Excused = slices.Concat(next.Findings.Mismatches, next.Findings.Uncounted)
	for _, flaw := range next.Findings.Excused {
		flawed[flaw.Name] = true
	}
	next.Files = slices.DeleteFunc(next.Files, func(f wire.File) bool {
		if flawed[f.Name] {
			next.Findings.Dropped = append(slices.Clip(next.Findings.Dropped), f)
		}
		return flawed[f.Name]
	})
}

// hasNewFlaw reports whether something is wrong with a file that no accept has seen. The number of
// reasons to fail coverage does not show that, since another reason may have gone meanwhile.
func hasNewFlaw(found wire.Findings) bool {
	seen := namesOf(found.Dropped)
	for _, flaw := range found.Excused {
		seen[flaw.Name] = true
	}
	return slices.ContainsFunc(slices.Concat(found.Mismatches, found.Uncounted), func(flaw wire.Flaw) bool { return !seen[flaw.Name] })
}
