package report

import (
	"errors"
	"io/fs"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
)

const (
	maxSummaries = 40_000
	maxReceipts  = 100_000
	maxDays      = 4000
)

// Memory holds what lists need of manifests, receipts and histories, so that a list costs only listings.
type Memory struct {
	summaries cache[Summary]
	receipts  cache[*receipt]
	days      cache[string] // The digest of a whole day's files.
	histories cache[map[hour.Hour]event.Stats]
}

// NewMemory returns an empty Memory for a number of sources.
func NewMemory(sources int) *Memory {
	return &Memory{newCache[Summary](maxSummaries), newCache[*receipt](maxReceipts), newCache[string](maxDays), newCache[map[hour.Hour]event.Stats](sources + 1)}
}

// version tells one content of a file from the next without reading it.
type version struct{ modified, size int64 }

func versionOf(file fs.FileInfo) version { return version{file.ModTime().UnixNano(), file.Size()} }

type remembered[T any] struct {
	version version
	value   T
}

type cache[T any] struct {
	byName *lru.Cache[string, remembered[T]]
}

func newCache[T any](size int) cache[T] {
	byName, _ := lru.New[string, remembered[T]](size) // It fails only for a size below 1.
	return cache[T]{byName}
}

// recall reads a file only if it has changed.
func (c cache[T]) recall(name string, v version, read func() (T, error)) (T, error) {
	if known, ok := c.byName.Get(name); ok && known.version == v {
		return known.value, nil
	}
	value, err := read()
	if err == nil {
		c.byName.Add(name, remembered[T]{v, value})
	}
	return value, err
}

// History returns the figures that were imported, if any.
func (r Reader) History() (map[hour.Hour]event.Stats, error) {
	name := r.catalog.Names.History()
	file, err := r.catalog.Store.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return r.memory.histories.recall(name, versionOf(file), r.catalog.History)
}
