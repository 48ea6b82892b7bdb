// Package catalog reads what has been published about a source, and keeps its imported history.
package catalog

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// Catalog reads storage on every call. It is safe for concurrent use.
type Catalog struct {
	Store store.Store
	Names layout.Source
}

// Entry is the latest revision of a ready hour.
type Entry struct {
	Hour     hour.Hour
	Revision int
	// Modified and Size are the manifest's: while they stay the same, so does its content.
	Modified time.Time
	Size     int64
}

// Status returns nil if no gate has run yet.
func (c Catalog) Status() (*wire.Status, error) {
	return store.Load[wire.Status](c.Store, c.Names.Status())
}

// Stale reports whether a status is so old that no gate can be running. It allows time for a takeover, and for
// clocks that differ.
func Stale(status *wire.Status) bool {
	return status == nil || time.Since(status.UpdatedAt) > 3*wire.StatusHeartbeat
}

// Manifest returns nil if there is no such revision.
func (c Catalog) Manifest(h hour.Hour, revision int) (*wire.Manifest, error) {
	name := c.Names.Manifest(h, revision)
	m, err := store.Load[wire.Manifest](c.Store, name)
	if m != nil && (m.Hour != h || m.Revision != revision) {
		m, err = nil, fmt.Errorf("read %s: %w: it is not the manifest of that revision", c.Store.URL(name), store.ErrDamaged)
	}
	if errors.Is(err, store.ErrDamaged) {
		err = fmt.Errorf("%w; repair the hour with: hourgate recheck %s %s --reason TEXT", err, c.Names.Name(), h)
	}
	return m, err
}

// Located returns a copy of a manifest whose URLs are those under this root. The stored ones name the place
// where the root was when the revision was published.
func (c Catalog) Located(m *wire.Manifest) *wire.Manifest {
	here := m.Copy(m.Source, m.Hour)
	here.Path, here.URL = c.Store.URL(c.Names.Raw(m.Hour)), c.Store.URL(c.Names.Manifest(m.Hour, m.Revision))
	for _, files := range [][]wire.File{here.Files, here.Quarantine} {
		for i, f := range files {
			files[i].Path = c.Store.URL(f.Name)
		}
	}
	return here
}

// Latest returns an hour's latest revision, or nil if the hour is not ready.
func (c Catalog) Latest(h hour.Hour) (*wire.Manifest, error) {
	revision, err := c.LatestRevision(h)
	if revision == 0 {
		return nil, err
	}
	return c.Manifest(h, revision)
}

// LatestRevision returns an hour's highest revision number, or 0 if it has none. It looks only at the
// manifests' names.
func (c Catalog) LatestRevision(h hour.Hour) (int, error) {
	entries, err := c.day(layout.Day(h))
	for _, e := range entries {
		if e.Hour == h {
			return e.Revision, nil
		}
	}
	return 0, err
}

// Between returns the ready hours from first to last inclusive, oldest first.
func (c Catalog) Between(first, last hour.Hour) ([]Entry, error) {
	days, err := store.ListOrNone(c.Store, c.Names.Manifests())
	if err != nil {
		return nil, err
	}
	var all []Entry
	for _, day := range days {
		if start, err := hour.Parse(day.Name() + "T00"); err != nil || start > last || start+23 < first {
			continue
		}
		entries, err := c.day(day.Name())
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	return slices.DeleteFunc(all, func(e Entry) bool { return e.Hour < first || e.Hour > last }), nil
}

// All returns every ready hour, oldest first.
func (c Catalog) All() ([]Entry, error) { return c.Between(-1<<40, 1<<40) }

// Recent returns the last n ready hours, oldest first.
func (c Catalog) Recent(n int) ([]Entry, error) {
	days, err := store.ListOrNone(c.Store, c.Names.Manifests())
	if err != nil {
		return nil, err
	}
	var recent []Entry
	for i := len(days) - 1; i >= 0 && len(recent) < n; i-- {
		entries, err := c.day(days[i].Name())
		if err != nil {
			return nil, err
		}
		recent = append(entries, recent...)
	}
	return recent[max(0, len(recent)-n):], nil
}

func (c Catalog) day(day string) ([]Entry, error) {
	files, err := store.ListOrNone(c.Store, path.Join(c.Names.Manifests(), day))
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, file := range files {
		stem, number, _ := strings.Cut(strings.TrimSuffix(file.Name(), ".json"), ".")
		h, hourErr := hour.Parse(stem)
		revision, revisionErr := strconv.Atoi(number)
		if hourErr != nil || revisionErr != nil {
			continue
		}
		e := Entry{Hour: h, Revision: revision, Modified: file.ModTime(), Size: file.Size()}
		if last := len(entries) - 1; last < 0 || entries[last].Hour != h {
			entries = append(entries, e)
		} else if revision > entries[last].Revision {
			entries[last] = e
		}
	}
	return entries, nil
}
