// Package memstore is a store.Store in memory, for tests and simulations.
package memstore

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hourgate/hourgate/internal/storage/store"
)

var errIsFolder = errors.New("is a folder")

// Store keeps the promises of store.Store. A write is durable at once.
type Store struct {
	url string
	now func() time.Time

	mu   sync.Mutex
	root *node
}

// node is a folder if it has a map of entries, and otherwise a file.
type node struct {
	entries  map[string]*node
	data     []byte // Only ever appended to, so readers may share it.
	modified time.Time
}

// New returns an empty Store. Its URLs begin with url, and its files are dated by now.
func New(url string, now func() time.Time) *Store {
	return &Store{url: url, now: now, root: &node{entries: map[string]*node{}}}
}

func failure(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

func (s *Store) find(name string) (*node, error) {
	if !fs.ValidPath(name) {
		return nil, fs.ErrInvalid
	}
	n := s.root
	if name == "." {
		return n, nil
	}
	for part := range strings.SplitSeq(name, "/") {
		if n.entries == nil {
			return nil, store.ErrNotFolder
		}
		if n = n.entries[part]; n == nil {
			return nil, fs.ErrNotExist
		}
	}
	return n, nil
}

// parent returns the entries of the folder that holds a name, which need not exist itself.
func (s *Store) parent(name string) (map[string]*node, error) {
	if name == "." || !fs.ValidPath(name) {
		return nil, fs.ErrInvalid
	}
	dir, err := s.find(path.Dir(name))
	if err != nil {
		return nil, err
	}
	if dir.entries == nil {
		return nil, store.ErrNotFolder
	}
	return dir.entries, nil
}

func (s *Store) Create(name string) (store.Writer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	siblings, err := s.parent(name)
	if err != nil {
		return nil, failure("create", name, err)
	}
	if siblings[path.Base(name)] != nil {
		return nil, failure("create", name, fs.ErrExist)
	}
	file := &node{modified: s.now()}
	siblings[path.Base(name)] = file
	return &writer{store: s, name: name, file: file}, nil
}

func (s *Store) Open(name string) (store.Reader, error) {
	data, err := s.Bytes(name)
	if err != nil {
		return nil, err
	}
	return reader{bytes.NewReader(data)}, nil
}

// Bytes returns a file's content without copying it. The caller must not change it.
func (s *Store) Bytes(name string) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n, err := s.find(name)
	if err != nil {
		return nil, failure("open", name, err)
	}
	if n.entries != nil {
		return nil, failure("open", name, errIsFolder)
	}
	return n.data, nil
}

func (s *Store) Stat(name string) (fs.FileInfo, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n, err := s.find(name)
	if err != nil {
		return nil, failure("stat", name, err)
	}
	return n.info(path.Base(name)), nil
}

func (s *Store) List(dir string) ([]fs.FileInfo, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n, err := s.find(dir)
	if err != nil {
		return nil, failure("list", dir, err)
	}
	if n.entries == nil {
		return nil, failure("list", dir, store.ErrNotFolder)
	}
	infos := make([]fs.FileInfo, 0, len(n.entries))
	for _, name := range slices.Sorted(maps.Keys(n.entries)) {
		infos = append(infos, n.entries[name].info(name))
	}
	return infos, nil
}

func (s *Store) MkdirAll(dir string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !fs.ValidPath(dir) {
		return failure("mkdir", dir, fs.ErrInvalid)
	}
	if dir == "." {
		return nil
	}
	n := s.root
	for part := range strings.SplitSeq(dir, "/") {
		if n.entries[part] == nil {
			n.entries[part] = &node{entries: map[string]*node{}, modified: s.now()}
		}
		if n = n.entries[part]; n.entries == nil {
			return failure("mkdir", dir, store.ErrNotFolder)
		}
	}
	return nil
}

func (s *Store) Rename(from, to string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return failure("rename", from, s.rename(from, to))
}

func (s *Store) rename(from, to string) error {
	source, err := s.parent(from)
	if err != nil {
		return err
	}
	target, err := s.parent(to)
	if err != nil {
		return err
	}
	moved, replaced := source[path.Base(from)], target[path.Base(to)]
	switch {
	case moved == nil:
		return fs.ErrNotExist
	case from == to:
		return nil
	case strings.HasPrefix(to, from+"/"):
		return fs.ErrInvalid
	case replaced == nil:
	case len(replaced.entries) > 0:
		return fs.ErrExist
	case moved.entries == nil && replaced.entries != nil:
		return errIsFolder
	case moved.entries != nil && replaced.entries == nil:
		return store.ErrNotFolder
	}
	delete(source, path.Base(from))
	target[path.Base(to)] = moved
	return nil
}

func (s *Store) RemoveAll(name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	siblings, err := s.parent(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	delete(siblings, path.Base(name))
	return failure("remove", name, err)
}

func (s *Store) URL(name string) string { return path.Join(s.url, name) }

func (s *Store) Close() error { return nil }
