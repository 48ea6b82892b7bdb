package verify

import (
	"errors"
	"slices"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// pending is the part of the gate's checkpoint that names the files which no manifest lists yet.
// A listing of staging would not do: there, an orphan looks like a committed segment.
type pending struct {
	wire.V2
	State struct {
		Hours          map[hour.Hour]struct{ Staged, Quarantined []wire.File }
		Stale, Dropped []wire.File
	}
	Plan struct {
		Publish struct{ Manifest *wire.Manifest }
	}
}

func (v *verifier) pending() (*pending, error) {
	p, err := store.Load[pending](v.Store, v.Names.Checkpoint())
	if p == nil && (err == nil || errors.Is(err, store.ErrDamaged)) {
		if spare, _ := store.Load[pending](v.Store, v.Names.CheckpointCopy()); spare != nil {
			return spare, nil
		}
	}
	if p == nil {
		p = &pending{}
	}
	return p, err
}

// publishes returns the revision of an hour that the last plan holds, carried out or not, or nil.
func (p *pending) publishes(h hour.Hour) *wire.Manifest {
	if m := p.Plan.Publish.Manifest; m != nil && m.Hour == h {
		return m
	}
	return nil
}

func (p *pending) files() []wire.File {
	files := slices.Concat(p.State.Stale, p.State.Dropped, accountedIn(p.Plan.Publish.Manifest))
	for _, waiting := range p.State.Hours {
		files = append(append(files, waiting.Staged...), waiting.Quarantined...)
	}
	return files
}

// accountedIn returns the files whose offsets a manifest accounts for, though some may be deleted.
func accountedIn(m *wire.Manifest) []wire.File {
	if m == nil {
		return nil
	}
	return slices.Concat(filesOf(m), ownFiles(m.Deleted))
}

// filesOf returns the files that hourgate wrote.
func filesOf(m *wire.Manifest) []wire.File {
	if m == nil {
		return nil
	}
	return ownFiles(slices.Concat(m.Files, m.Quarantine))
}
