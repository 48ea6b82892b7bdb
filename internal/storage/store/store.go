// Package store is the file system under the storage root: a local folder or HDFS.
package store

import (
	"io"
	"io/fs"
)

// Store is safe for concurrent use. Names are slash-separated and relative to the root; "." is the
// root. No call waits for ever. Errors match fs.ErrNotExist, fs.ErrExist and fs.ErrPermission.
//
// Only MkdirAll makes parents. Fencing depends on that: a writer whose folder was deleted must fail.
type Store interface {
	// Create makes a new file, which others than the owner and the group cannot read. It fails if
	// the name is taken.
	Create(name string) (Writer, error)
	Open(name string) (Reader, error)
	Stat(name string) (fs.FileInfo, error)
	// List returns a folder's entries, sorted by name.
	List(dir string) ([]fs.FileInfo, error)
	MkdirAll(dir string) error
	// Rename moves a file or folder atomically and durably. A file replaces a file; a folder never
	// replaces a folder that has entries.
	Rename(from, to string) error
	// RemoveAll deletes a file or a tree. One that is absent is no error.
	RemoveAll(name string) error
	// URL is the name as other programs know it: an absolute local path or an hdfs:// URL.
	URL(name string) string
	Close() error
}

// Writer is a file being written, by one goroutine.
type Writer interface {
	io.Writer
	// Close returns nil only when every byte is durable.
	Close() error
	// Abandon releases the file without making it durable. It does nothing after Close.
	Abandon()
}

// Reader is an open file.
type Reader interface {
	io.ReadSeekCloser
	io.ReaderAt
}
