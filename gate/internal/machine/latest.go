package machine

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/wire"
)

// latest returns an hour's latest revision, or nil if it has had none. If that revision's manifest
// is missing or damaged, a stand-in keeps its number from being used again.
func (m *Machine) latest(h hour.Hour) (*wire.Manifest, error) {
	if !m.isReady(h) {
		return nil, nil
	}
	stored, err := m.world.Manifest(h)
	if err != nil {
		return nil, err
	}
	revision, remembered := m.state.Revisions[h]
	if !remembered {
		if revision, err = m.world.LastRevision(h); err != nil {
			return nil, err
		}
	}
	if revision == 0 || stored != nil && stored.Revision >= revision {
		return stored, nil
	}
	return m.standIn(h, stored, revision)
}

// isLost reports whether a manifest is a stand-in.
func isLost(manifest *wire.Manifest) bool {
	return manifest != nil && manifest.Findings.LostManifest == manifest.Revision
}

// standIn adds the segments in the hour's folders to an earlier revision, which may be nil. Their
// records and checksums are unknown until the hour is rebuilt.
func (m *Machine) standIn(h hour.Hour, earlier *wire.Manifest, revision int) (*wire.Manifest, error) {
	found, err := m.world.Found(m.Names.Raw(h))
	if err != nil {
		return nil, err
	}
	s := m.copyOf(h, earlier)
	s.Revision, s.Findings.LostManifest, s.Stats.Verdict, s.Accepted = revision, revision, event.Bad, nil
	if s.Ruling != nil && s.Ruling.Kind == wire.Accept {
		s.Ruling = nil
	}
	listed := namesOf(slices.Concat(s.Files, s.Findings.Dropped))
	for _, f := range found {
		if _, isSegment := layout.ParseSegmentName(path.Base(f.Name)); isSegment && !listed[f.Name] {
			f.Foreign, f.Reading = false, wire.ReadingOf(m.Source)
			s.Files = append(s.Files, f)
		} else if !isSegment && m.Origin.Follows {
			s.Findings.Followed = max(s.Findings.Followed, 1)
		}
	}
	if found, err = m.world.Found(m.Names.Quarantine(h)); err != nil {
		return nil, err
	}
	listed = namesOf(slices.Concat(s.Quarantine, m.state.Stale, cmp.Or(m.state.Hours[h], &work{}).Quarantined))
	for _, f := range found {
		if f.Foreign = false; !listed[f.Name] {
			s.Quarantine = append(s.Quarantine, f)
		}
	}
	return s, nil
}

func namesOf(files []wire.File) map[string]bool {
	names := make(map[string]bool, len(files))
	for _, f := range files {
		names[f.Name] = true
	}
	return names
}

// forgetRevisions leaves to storage the hours that only a command can still revise.
func (m *Machine) forgetRevisions() {
	maps.DeleteFunc(m.state.Revisions, func(h hour.Hour, _ int) bool { return m.isFinal(h) })
	maps.DeleteFunc(m.fresh, func(h hour.Hour, _ bool) bool { return !m.Keeps(h) })
}
