package measure

import (
	"path"
	"slices"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// AnswerLatest looks up an hour's latest revision.
func (m *Measurer) AnswerLatest(ask *machine.AskLatest) (err error) {
	if ask.Answer, err = m.Latest(ask.Hour); err != nil || !ask.WantsReloads || !ask.Answer.IsGood() {
		return err
	}
	sets, err := m.Cache.Read(ask.Hour)
	if err == nil {
		ask.Reloads = sets.Reloads
	}
	return err
}

// Latest returns an hour's latest revision, or nil if it has had none. If that revision's manifest is missing
// or damaged, Latest builds a stand-in with the same number, so that the number is not used again.
func (m *Measurer) Latest(h hour.Hour) (*wire.Manifest, error) {
	if !m.State.IsReady(h) {
		return nil, nil
	}
	stored, named, err := m.readable(h)
	revision, remembered := m.State.Revisions[h]
	if !remembered && err == nil {
		revision, err = m.TableRevision(h)
		revision = max(revision, named)
	}
	if err == nil && revision > 0 && (stored == nil || stored.Revision < revision) {
		stored, err = m.standIn(h, stored, revision)
	}
	if err != nil || stored == nil || stored.Findings.LostManifest == 0 {
		return stored, err
	}
	// A rebuild learns the records and checksums of the files that a lost manifest had listed.
	sets, err := m.Cache.Read(h)
	if err != nil {
		return nil, err
	}
	for _, files := range [][]wire.File{stored.Files, stored.Quarantine, stored.Findings.Dropped} {
		for _, adopted := range sets.Adopted {
			if at := slices.IndexFunc(files, func(f wire.File) bool { return f.Name == adopted.Name && f.Checksum == "" }); at >= 0 {
				files[at] = adopted
			}
		}
	}
	return stored, nil
}

// readable returns an hour's latest manifest that can be read, or nil, and the highest revision that has a file.
func (m *Measurer) readable(h hour.Hour) (manifest *wire.Manifest, named int, err error) {
	named, err = m.LatestRevision(h)
	for revision := named; revision > 0 && manifest == nil && err == nil; revision-- {
		manifest, err = unlessDamaged(m.Manifest(h, revision))
	}
	return manifest, named, err
}

// standIn builds a substitute for a lost manifest, from an earlier revision, which may be nil, and the
// segments now in the hour's folders. Their record counts and checksums are unknown until the hour is rebuilt.
func (m *Measurer) standIn(h hour.Hour, earlier *wire.Manifest, revision int) (*wire.Manifest, error) {
	s := earlier.Copy(m.Source.Name, h)
	s.Revision, s.Findings.LostManifest, s.Stats.Verdict, s.Accepted = revision, revision, event.Bad, nil
	if s.Ruling != nil && s.Ruling.Kind == wire.Accept {
		s.Ruling = nil
	}
	listed := map[string]bool{}
	for _, f := range slices.Concat(s.Files, s.Findings.Dropped, s.Quarantine, m.State.TooLate, m.State.Unpublished(h).Quarantined) {
		listed[path.Base(f.Name)] = true
	}
	found, err := m.filesIn(m.Names.Raw(h))
	if err != nil {
		return nil, err
	}
	for _, f := range found {
		if _, isSegment := layout.ParseSegmentName(path.Base(f.Name)); isSegment && !listed[path.Base(f.Name)] {
			f.Foreign = false
			s.Files = append(s.Files, f)
		} else if !isSegment && m.Origin.Follows {
			s.Findings.Followed = max(s.Findings.Followed, 1)
		}
	}
	found, err = m.filesIn(m.Names.Quarantine(h))
	for _, f := range found {
		if f.Foreign = false; !listed[path.Base(f.Name)] {
			s.Quarantine = append(s.Quarantine, f)
		}
	}
	return s, err
}

// filesIn lists the data files in a folder, and marks them as Foreign.
func (m *Measurer) filesIn(dir string) (files []wire.File, err error) {
	entries, err := store.ListOrNone(m.Store, dir)
	for _, e := range entries {
		if name := path.Join(dir, e.Name()); !e.IsDir() && layout.IsData(e.Name()) {
			files = append(files, wire.File{Path: m.Store.URL(name), Name: name, Bytes: e.Size(), Foreign: true, Reading: wire.ReadingOf(m.Source)})
		}
	}
	return files, err
}
