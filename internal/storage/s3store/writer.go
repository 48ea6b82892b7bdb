package s3store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/hourgate/hourgate/internal/storage/store"
)

const (
	// partSize is above the least that S3 takes. With its 10,000 parts, an object can have 80 GB.
	partSize = 8 << 20
	// maxInMemory is how much of a part stays in memory. The rest waits in a temporary file, so that memory
	// does not grow by a part with each partition.
	maxInMemory = 128 << 10
)

// writer sends a small object in one request at Close, and a large one in parts as they fill.
type writer struct {
	store     *Store
	name      string
	exclusive bool

	memory []byte
	file   *os.File // Has no name. Nil while the part fits in memory.
	size   int64    // Of the part.
	upload store.Upload
	closed bool
}

// Create finds a name that is taken only at Close, and only if the object is smaller than a part.
// Larger ones are segments and tables' files, whose names are unique.
func (s *Store) Create(name string) (store.Writer, error) { return s.newWriter(name, true) }

func (s *Store) Overwrite(name string) (store.Writer, error) { return s.newWriter(name, false) }

func (s *Store) newWriter(name string, exclusive bool) (store.Writer, error) {
	if _, err := store.ResolveBelow(s.prefix, name); err != nil {
		return nil, err
	}
	return &writer{store: s, name: name, exclusive: exclusive}, nil
}

func (w *writer) Write(p []byte) (written int, err error) {
	if w.closed {
		return 0, fs.ErrClosed
	}
	for len(p) > 0 && err == nil {
		n := int(min(int64(len(p)), partSize-w.size)) // Some stores want all parts but the last to be equal.
		if err = w.keep(p[:n]); err == nil && w.size == partSize {
			err = w.sendPart()
		}
		p, written = p[n:], written+n
	}
	if err != nil {
		w.Abandon()
		return 0, err
	}
	return written, nil
}

func (w *writer) keep(p []byte) (err error) {
	if w.file == nil && len(w.memory)+len(p) <= maxInMemory {
		w.memory, w.size = append(w.memory, p...), w.size+int64(len(p))
		return nil
	}
	if w.file == nil {
		if w.file, err = os.CreateTemp("", "hourgate-part-"); err == nil {
			_, err = w.file.Write(w.memory)
			w.memory, err = nil, errors.Join(err, os.Remove(w.file.Name()))
		}
	}
	if err == nil {
		_, err = w.file.WriteAt(p, w.size)
	}
	if w.size += int64(len(p)); err != nil {
		return fmt.Errorf("keep a part of %s in the temporary folder; set TMPDIR to one with room: %w", w.store.URL(w.name), err)
	}
	return nil
}

func (w *writer) part() io.ReadSeeker {
	if w.file == nil {
		return bytes.NewReader(w.memory)
	}
	return io.NewSectionReader(w.file, 0, w.size)
}

func (w *writer) sendPart() (err error) {
	if w.upload.ID == "" {
		if w.upload, err = w.store.begin(w.name); err != nil {
			return err
		}
	}
	err = w.store.addPart(&w.upload, w.part())
	w.size = 0
	return err
}

func (w *writer) Close() (err error) {
	if w.closed {
		return fs.ErrClosed
	}
	defer w.Abandon()
	if w.upload.ID == "" {
		var absent *string
		if w.exclusive {
			absent = new("")
		}
		if _, err = w.store.put(w.name, w.part(), absent, 0); errors.Is(err, store.ErrChanged) {
			return &failure{text: w.store.URL(w.name) + ": the object exists", kind: fs.ErrExist}
		}
		return err
	}
	if w.size > 0 {
		err = w.sendPart()
	}
	if err == nil {
		if err = w.store.Complete(w.upload); err == nil {
			w.upload.ID = ""
		}
	}
	return err
}

func (w *writer) Abandon() {
	if w.file != nil {
		_ = w.file.Close()
	}
	if w.upload.ID != "" {
		_ = w.store.Abort(w.upload) // Otherwise the gate or the next owner of the loaders does.
	}
	w.memory, w.file, w.upload, w.closed = nil, nil, store.Upload{}, true
}
