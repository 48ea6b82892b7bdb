package memstore

import (
	"bytes"
	"io/fs"
	"time"

	"github.com/hourgate/hourgate/internal/storage/store"
)

type writer struct {
	store  *Store
	name   string
	file   *node
	closed bool
}

func (w *writer) Write(p []byte) (int, error) {
	if w.closed {
		return 0, failure("write", w.name, fs.ErrClosed)
	}
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	w.file.data, w.file.modified = append(w.file.data, p...), w.store.now()
	return len(p), nil
}

// Close fails if the file was deleted meanwhile, since its bytes are then not durable.
func (w *writer) Close() error {
	if w.closed {
		return failure("close", w.name, fs.ErrClosed)
	}
	w.closed = true
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	if n, _ := w.store.find(w.name); n != w.file {
		return failure("close", w.name, fs.ErrNotExist)
	}
	return nil
}

func (w *writer) Abandon() { w.closed = true }

type reader struct{ *bytes.Reader }

func (reader) Close() error { return nil }

type info struct {
	name     string
	size     int64
	mode     fs.FileMode
	modified time.Time
}

func (n *node) info(name string) fs.FileInfo {
	if n.entries != nil {
		return &info{name: name, mode: fs.ModeDir | store.FolderMode, modified: n.modified}
	}
	return &info{name: name, size: int64(len(n.data)), mode: store.FileMode, modified: n.modified}
}

func (i *info) Name() string       { return i.name }
func (i *info) Size() int64        { return i.size }
func (i *info) Mode() fs.FileMode  { return i.mode }
func (i *info) ModTime() time.Time { return i.modified }
func (i *info) IsDir() bool        { return i.mode.IsDir() }
func (i *info) Sys() any           { return nil }
