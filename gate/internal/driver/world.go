package driver

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/gate/internal/publish"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// world answers the machine's questions from storage and Kafka, for as long as ctx lasts.
type world struct {
	*Options
	ctx context.Context

	history     map[hour.Hour]event.Stats
	historyFile fs.FileInfo
}

func (w *world) catalog() catalog.Catalog {
	return catalog.Catalog{Store: w.Store, Names: w.Names}
}

// unlessDamaged turns a damaged document into a missing one. The machine takes neither for empty.
func unlessDamaged[T any](document *T, err error) (*T, error) {
	if errors.Is(err, store.ErrDamaged) {
		return nil, nil
	}
	return document, err
}

func (w *world) Book(h hour.Hour) (*machine.Book, error) {
	stored, err := unlessDamaged(store.Load[publish.StoredBook](w.Store, w.Names.Book(h)))
	if stored == nil {
		return nil, err
	}
	return stored.Book, nil
}

func (w *world) Gaps(h hour.Hour) (*wire.Gaps, error) { return unlessDamaged(w.catalog().Gaps(h)) }

func (w *world) Manifest(h hour.Hour) (*wire.Manifest, error) {
	revision, err := w.catalog().LatestRevision(h)
	for ; revision > 0 && err == nil; revision-- {
		var m *wire.Manifest
		if m, err = unlessDamaged(w.catalog().Manifest(h, revision)); m != nil {
			return m, nil
		}
	}
	return nil, err
}

func (w *world) LastRevision(h hour.Hour) (int, error) {
	named, err := w.catalog().LatestRevision(h)
	if err != nil {
		return 0, err
	}
	inTable, err := w.catalog().TableRevision(h)
	return max(named, inTable), err
}

// Imported parses the history again only when its file has changed: it may hold years.
func (w *world) Imported(h hour.Hour) (*event.Stats, error) {
	file, err := w.Store.Stat(w.Names.History())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if last := w.historyFile; last == nil || last.Size() != file.Size() || !last.ModTime().Equal(file.ModTime()) {
		if w.history, err = w.catalog().History(); errors.Is(err, store.ErrDamaged) {
			w.Log.Warn("the imported history gives no baselines until it is deleted and imported again", "error", err)
		} else if err != nil {
			return nil, err
		}
		w.historyFile = file
	}
	if row, ok := w.history[h]; ok {
		return &row, nil
	}
	return nil, nil
}

func (w *world) Ready(first, last hour.Hour) (hours []hour.Hour, err error) {
	entries, err := w.catalog().Between(first, last)
	for _, e := range entries {
		hours = append(hours, e.Hour)
	}
	return hours, err
}

func (w *world) Staged() (map[string]int64, error) { return w.sizes(w.Names.Staging()) }

func (w *world) sizes(dir string) (map[string]int64, error) {
	files, err := store.ListOrNone(w.Store, dir)
	sizes := make(map[string]int64, len(files))
	for _, f := range files {
		sizes[f.Name()] = f.Size()
	}
	return sizes, err
}

func (w *world) Ends(topics []string) ([]wire.Cursor, error) { return w.Kafka.Ends(w.ctx, topics) }

func (w *world) Landed() (map[wire.Partition]wire.Landed, error) { return w.Kafka.Landed(w.ctx) }

// Found passes over the names that Hadoop's readers do.
func (w *world) Found(dir string) (files []wire.File, err error) {
	entries, err := store.ListOrNone(w.Store, dir)
	for _, e := range entries {
		if name := path.Join(dir, e.Name()); !e.IsDir() && strings.IndexAny(e.Name(), "_.") != 0 {
			files = append(files, wire.File{Path: w.URL(name), Name: name, Bytes: e.Size(), Foreign: true})
		}
	}
	return files, err
}

func (w *world) URL(name string) string { return w.Store.URL(name) }
