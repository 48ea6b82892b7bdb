package hdfsstore

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"sync"

	"github.com/colinmarc/hdfs/v2"

	"github.com/hourgate/hourgate/internal/storage/store"
)

func (s *hdfsStore) Open(name string) (store.Reader, error) {
	var r store.Reader
	replaced := func(err error) bool { return errors.Is(err, store.ErrReplaced) }
	err := s.call("open", name, func(c *client, full string) error {
		return retry(s.clients.limits.retry, replaced, func() error {
			file, err := openPinned(c, full)
			if err != nil {
				return err
			}
			c.users.Add(1)
			at := &hdfsReaderAt{store: s, name: name, client: c, file: file}
			r = hdfsReader{SectionReader: io.NewSectionReader(at, 0, file.Stat().Size()), Closer: at}
			return nil
		})
	})
	return r, err
}

// openPinned ties the reader to one file. The library looks up the size and the blocks separately,
// by name, so a rename between the two would give one file's bytes cut to another's length.
func openPinned(c *client, full string) (*hdfs.FileReader, error) {
	file, err := c.Open(full)
	if err != nil {
		return nil, err
	}
	if err := refuseErasureCoding(file.Stat()); err != nil {
		return nil, err
	}
	// An empty read fetches the list of blocks, and opens no connection.
	if file.Stat().Size() > 0 {
		if _, err := file.Read(nil); err != nil {
			return nil, err
		}
	}
	now, err := c.Stat(full)
	if err == nil && !sameInode(now, file.Stat()) {
		err = store.ErrReplaced
	}
	return file, err
}

type hdfsReader struct {
	*io.SectionReader
	io.Closer
}

// hdfsReaderAt is a true io.ReaderAt: the library's moves the file's offset and has no lock.
type hdfsReaderAt struct {
	store *hdfsStore
	name  string

	mu     sync.Mutex
	client *client // Nil once closed.
	file   *hdfs.FileReader
}

func (r *hdfsReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.client == nil {
		return 0, r.store.failure("read", r.name, fs.ErrClosed)
	}
	n, err := r.file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) { // The section reader never asks past the end, so bytes are missing.
		err = io.ErrUnexpectedEOF
	}
	if err != nil { // The datanodes delete a replaced file's blocks within seconds.
		if now, statErr := r.client.Stat(path.Join(r.store.root, r.name)); statErr == nil && !sameInode(now, r.file.Stat()) {
			err = store.ErrReplaced
		}
	}
	return n, r.store.failure("read", r.name, err)
}

func (r *hdfsReaderAt) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.client == nil {
		return nil
	}
	r.client.release()
	r.client = nil
	return r.file.Close()
}
