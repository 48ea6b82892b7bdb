package mock

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/stats"
)

// World is storage and the events topic. A long run may empty Events and Quarantine, and delete the
// manifests that drift no longer needs.
type World struct {
	// Manifests has each hour's latest.
	Manifests map[hour.Hour]*wire.Manifest
	// Events are in order, with the virtual time.
	Events     []event.Event
	Quarantine []machine.Move
	// Staging is each file's size, by name.
	Staging map[string]int64
	// History stands for `history import`.
	History map[hour.Hour]*event.Stats
	// Foreign is the followed importer's files. ImporterErr hides its offsets.
	Foreign     map[hour.Hour][]wire.File
	ImporterErr error

	deployment *Deployment
	encode     bool
	// Books are in one of these, according to Options.Encode.
	books        map[hour.Hour]*machine.Book
	encodedBooks map[hour.Hour][]byte
	// These are nil without Options.KeepFiles.
	files map[string]*stats.Sets
	gaps  map[hour.Hour]*wire.Gaps
}

func newWorld(d *Deployment, encode bool) *World {
	return &World{
		Manifests: map[hour.Hour]*wire.Manifest{}, Staging: map[string]int64{}, History: map[hour.Hour]*event.Stats{},
		Foreign:    map[hour.Hour][]wire.File{},
		deployment: d, encode: encode, books: map[hour.Hour]*machine.Book{}, encodedBooks: map[hour.Hour][]byte{},
	}
}

func (w *World) apply(plan *machine.Plan, keeps func(hour.Hour) bool) (err error) {
	for h, book := range plan.Books {
		if !w.encode {
			w.books[h] = book
		} else if w.encodedBooks[h], err = json.Marshal(book); err != nil {
			return err
		}
	}
	moves := plan.Quarantine
	if p := plan.Publish; p != nil {
		moves, w.Manifests[p.Manifest.Hour] = slices.Concat(moves, p.Moves), p.Manifest
		if p.Figures != nil && w.gaps != nil {
			w.gaps[p.Manifest.Hour] = &p.Figures.Gaps
		}
		maps.DeleteFunc(w.books, func(h hour.Hour, _ *machine.Book) bool { return !keeps(h) })
		maps.DeleteFunc(w.encodedBooks, func(h hour.Hour, _ []byte) bool { return !keeps(h) })
	}
	for _, move := range moves {
		if _, staged := w.Staging[path.Base(move.From)]; !staged {
			return fmt.Errorf("the plan moves %s, which is not in staging", move.From)
		}
		delete(w.Staging, path.Base(move.From))
	}
	w.Quarantine, w.Events = append(w.Quarantine, plan.Quarantine...), append(w.Events, plan.Events...)
	return nil
}

// Book implements machine.World.
func (w *World) Book(h hour.Hour) (book *machine.Book, err error) {
	if data := w.encodedBooks[h]; data != nil {
		err = json.Unmarshal(data, &book)
		return book, err
	}
	return w.books[h], nil
}

// BookBytes is the size of the stored books, with Options.Encode.
func (w *World) BookBytes() (n int) {
	for _, data := range w.encodedBooks {
		n += len(data)
	}
	return n
}

// Manifest implements machine.World.
func (w *World) Manifest(h hour.Hour) (m *wire.Manifest, err error) {
	if !w.encode {
		return w.Manifests[h], nil
	}
	err = roundTrip(w.Manifests[h], &m)
	return m, err
}

// Gaps implements machine.World.
func (w *World) Gaps(h hour.Hour) (*wire.Gaps, error) { return w.gaps[h], nil }

// LastRevision implements machine.World.
func (w *World) LastRevision(h hour.Hour) (int, error) {
	if m := w.Manifests[h]; m != nil {
		return m.Revision, nil
	}
	return 0, nil
}

func (w *World) rebuild(job *machine.Rebuild) (*machine.Book, error) {
	if w.files == nil {
		return nil, fmt.Errorf("hour %s cannot be rebuilt without Options.KeepFiles", job.Hour)
	}
	book := &machine.Book{}
	for _, f := range job.Files {
		book.Add(w.files[path.Base(f.Name)], 0, w.deployment.settings.Source.Limits.Hosts)
	}
	return book, nil
}

// Ready implements machine.World.
func (w *World) Ready(first, last hour.Hour) ([]hour.Hour, error) {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(w.Manifests)), func(h hour.Hour) bool { return h < first || h > last }), nil
}

// Imported implements machine.World.
func (w *World) Imported(h hour.Hour) (*event.Stats, error) { return w.History[h], nil }

// Staged implements machine.World.
func (w *World) Staged() (map[string]int64, error) { return w.Staging, nil }

// Ends implements machine.World.
func (w *World) Ends([]string) (ends []wire.Cursor, err error) {
	for _, p := range w.deployment.Partitions {
		if p.Unreachable {
			return nil, fmt.Errorf("partition %s has no leader", p.Label())
		}
		ends = append(ends, wire.Cursor{Partition: p.Partition, Position: wire.Position{Offset: p.end()}})
	}
	return ends, nil
}

// Landed implements machine.World.
func (w *World) Landed() (map[wire.Partition]wire.Landed, error) {
	if w.ImporterErr != nil {
		return nil, w.ImporterErr
	}
	landed := map[wire.Partition]wire.Landed{}
	for _, p := range w.deployment.Partitions {
		landed[p.Partition] = wire.Landed{Offset: p.imported, Lag: p.end() - max(p.imported, 0)}
	}
	return landed, nil
}

// Found implements machine.World.
func (w *World) Found(dir string) ([]wire.File, error) {
	for h, files := range w.Foreign {
		if w.deployment.settings.Names.Raw(h) == dir {
			return slices.Clone(files), nil
		}
	}
	return nil, nil
}

// URL implements machine.World.
func (w *World) URL(name string) string { return "/" + name }
