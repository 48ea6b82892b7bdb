// Package store is the interface to the files under the storage root, with helpers that work on any back end.
//
// Each back end is a package of its own: localstore, hdfsstore, s3store and, for tests, memstore. Package backend picks
// one by the root's URL, and package storetest holds the contract test that they all run.
package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// The modes of new files and folders. Records hold addresses and browsing history, so "others" get no access.
const (
	FileMode   fs.FileMode = 0o640
	FolderMode fs.FileMode = 0o750
)

var (
	// ErrNoRoot means that the storage root itself is missing, as opposed to a keytab or another file that is
	// needed to open it. It matches fs.ErrNotExist.
	ErrNoRoot = fmt.Errorf("%w", fs.ErrNotExist)
	// ErrNotFolder means that a file stands where a folder is needed.
	ErrNotFolder = errors.New("not a folder")
	// ErrReplaced is returned by a back end that cannot go on reading a file once another has been renamed
	// over it. ReadFile then starts again.
	ErrReplaced = errors.New("the file was replaced while it was read")
)

// Store is safe for concurrent use. Names are slash-separated and relative to the root; "." is the
// root. No call waits for ever. Errors match fs.ErrNotExist, fs.ErrExist and fs.ErrPermission.
// Every Store is also a FileSystem or a Bucket.
type Store interface {
	// Create makes a new file, which others than the owner and the group cannot read. If the name
	// is taken, it fails, or else Close does.
	Create(name string) (Writer, error)
	Open(name string) (Reader, error)
	Stat(name string) (fs.FileInfo, error)
	// List returns a folder's entries, sorted by name.
	List(dir string) ([]fs.FileInfo, error)
	MkdirAll(dir string) error
	// RemoveAll deletes a file or a tree. One that is absent is no error.
	RemoveAll(name string) error
	// URL is the name as other programs know it: an absolute local path, or an hdfs:// or s3:// URL.
	URL(name string) string
	Close() error
}

// FileSystem is a Store with real folders. Only MkdirAll makes parents. Fencing depends on that: a writer
// whose folder was deleted must fail.
type FileSystem interface {
	Store
	// Rename moves a file or folder atomically and durably. A file replaces a file; a folder never
	// replaces a folder that has entries.
	Rename(from, to string) error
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
