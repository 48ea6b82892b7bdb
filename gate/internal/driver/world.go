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
	"github.com/hourgate/hourgate/internal/catalog"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/store"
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

func (w *world) Book(h hour.Hour) (*machine.Book, error) {
	stored, err := store.Load[publish.StoredBook](w.Store, w.Names.Book(h))
	if stored == nil {
		return nil, err
	}
	return stored.Book, nil
}

func (w *world) Manifest(h hour.Hour) (*wire.Manifest, error) { return w.catalog().Latest(h) }

// Imported parses the history again only when its file has changed: it may hold years.
func (w *world) Imported(h hour.Hour) (*event.Stats, error) {
	file, err := w.Store.Stat(w.Names.History())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if last := w.historyFile; last == nil || last.Size() != file.Size() || !last.ModTime().Equal(file.ModTime()) {
		if w.history, err = w.catalog().History(); err != nil {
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

func (w *world) Staged() (map[string]int64, error) {
	files, err := store.ListOrNone(w.Store, w.Names.Staging())
	sizes := make(map[string]int64, len(files))
	for _, f := range files {
		sizes[f.Name()] = f.Size()
	}
	return sizes, err
}

func (w *world) Ends() ([]wire.Cursor, error) { return w.Kafka.Ends(w.ctx, w.Source.Topics) }

func (w *world) Landed() (map[wire.Partition]wire.Landed, error) { return w.Kafka.Landed(w.ctx) }

// Found passes over the names that Hadoop's readers do.
func (w *world) Found(h hour.Hour) (files []wire.File, err error) {
	entries, err := store.ListOrNone(w.Store, w.Names.Raw(h))
	for _, e := range entries {
		if name := path.Join(w.Names.Raw(h), e.Name()); !e.IsDir() && strings.IndexAny(e.Name(), "_.") != 0 {
			files = append(files, wire.File{Path: w.URL(name), Name: name, Bytes: e.Size(), Foreign: true})
		}
	}
	return files, err
}

func (w *world) URL(name string) string { return w.Store.URL(name) }
