package api

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

const (
	maxSummaries = 40_000
	maxLoads     = 100_000
)

// version tells one content of a file from the next without reading it.
type version struct{ modified, size int64 }

func versionOf(file fs.FileInfo) version { return version{file.ModTime().UnixNano(), file.Size()} }

// memory holds what lists need of manifests, receipts and histories, so that a list costs only listings.
type memory struct {
	summaries *lru.Cache[string, remembered[summary]]
	loads     *lru.Cache[string, remembered[load]]
	histories *lru.Cache[string, remembered[map[hour.Hour]event.Stats]]
}

type remembered[T any] struct {
	version version
	value   T
}

func newMemory(sources int) *memory {
	return &memory{
		newCache[string, remembered[summary]](maxSummaries), newCache[string, remembered[load]](maxLoads),
		newCache[string, remembered[map[hour.Hour]event.Stats]](sources + 1),
	}
}

// recall reads a file only if it has changed.
func recall[T any](cache *lru.Cache[string, remembered[T]], name string, v version, read func() (T, error)) (T, error) {
	if known, ok := cache.Get(name); ok && known.version == v {
		return known.value, nil
	}
	value, err := read()
	if err == nil {
		cache.Add(name, remembered[T]{v, value})
	}
	return value, err
}

func (s *source) summarise(e catalog.Entry) (summary, error) {
	name := s.catalog.Names.Manifest(e.Hour, e.Revision)
	return recall(s.memory.summaries, name, version{e.Modified.UnixNano(), e.Size}, func() (summary, error) {
		m, err := s.catalog.Manifest(e.Hour, e.Revision)
		if m == nil {
			return summary{}, s.unreadable(name, err)
		}
		line := summary{Hour: e.Hour, State: string(m.Verdict()), Records: m.Stats.CountActual, Stats: new(m.Stats)}
		line.Rejected = m.Ruling != nil && m.Ruling.Kind == wire.Reject
		for _, c := range m.Checks {
			if c.Status != event.Pass && c.Status != event.Skipped {
				line.Findings = append(line.Findings, c)
			}
		}
		return line, nil
	})
}

func (s *source) unreadable(name string, err error) error {
	if err != nil {
		return err
	}
	return fmt.Errorf("%s was listed, and then was gone", s.catalog.Store.URL(name))
}

// listings holds the folders that one request has listed.
type listings map[string][]fs.FileInfo

func (s *source) loads(h hour.Hour, listed listings) (loads []load, err error) {
	for _, loader := range s.loaders {
		name := s.catalog.Names.Receipt(loader.Name, h)
		folder := path.Dir(name)
		if _, ok := listed[folder]; !ok {
			if listed[folder], err = store.ListOrNone(s.catalog.Store, folder); err != nil {
				return nil, err
			}
		}
		for _, file := range listed[folder] {
			if file.Name() != path.Base(name) {
				continue
			}
			one, err := recall(s.memory.loads, name, versionOf(file), func() (load, error) {
				receipt, err := s.catalog.Receipt(loader.Name, h)
				if receipt == nil {
					return load{}, s.unreadable(name, err)
				}
				return load{Loader: loader.Name, State: receipt.State, Warnings: len(receipt.Warnings()), Revision: receipt.Revision}, nil
			})
			if err != nil {
				return nil, err
			}
			loads = append(loads, one)
		}
	}
	return loads, nil
}

func (s *source) history() (map[hour.Hour]event.Stats, error) {
	name := s.catalog.Names.History()
	file, err := s.catalog.Store.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return recall(s.memory.histories, name, versionOf(file), s.catalog.History)
}
