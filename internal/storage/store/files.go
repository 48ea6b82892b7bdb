package store

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"

	"github.com/hourgate/hourgate/internal/wire"
)

const maxReads = 3

// ReadFile returns a whole file: if another is renamed over it meanwhile, either the old or the new.
func ReadFile(s Store, name string) ([]byte, error) {
	for reads := 1; ; reads++ {
		data, err := readOnce(s, name)
		if !errors.Is(err, ErrReplaced) || reads == maxReads {
			return data, err
		}
	}
}

func readOnce(s Store, name string) ([]byte, error) {
	r, err := s.Open(name)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

// WriteFile creates a durable file. On a file system readers can see it half written, which Put avoids.
func WriteFile(s Store, name string, data []byte) error {
	w, err := s.Create(name)
	if err != nil {
		return err
	}
	defer w.Abandon()
	if _, err := w.Write(data); err != nil {
		return err
	}
	return w.Close()
}

// ListOrNone is List for a folder that need not exist yet.
func ListOrNone(s Store, dir string) ([]fs.FileInfo, error) {
	entries, err := s.List(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

// Exists reports whether there is a file or a folder. In a bucket it lists, unless it finds a file.
func Exists(s Store, name string) (bool, error) {
	_, err := s.Stat(name)
	if _, is := s.(Bucket); is && errors.Is(err, fs.ErrNotExist) {
		_, err = s.List(name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// Placeholder is the object that stands for an empty folder in a bucket.
const Placeholder = ".empty"

// MakeEmpty makes a folder that exists though nothing is put in it.
func MakeEmpty(s Store, dir string) error {
	if bucket, is := s.(Bucket); is {
		return fill(bucket.Overwrite, path.Join(dir, Placeholder), func(Writer) error { return nil })
	}
	return s.MkdirAll(dir)
}

// Probe writes a file in a folder, because permission bits say nothing of a read-only mount, an ACL or
// a namenode in safe mode.
func Probe(s Store, dir string) error {
	err := MakeEmpty(s, dir)
	if _, is := s.(Bucket); is || err != nil {
		return err
	}
	name := path.Join(dir, ".probe-"+rand.Text())
	if err := WriteFile(s, name, nil); err != nil {
		return err
	}
	return s.RemoveAll(name)
}

// Probed returns the name whose time of modification each Probe of a folder changes.
func Probed(s Store, dir string) string {
	if _, is := s.(Bucket); is {
		return path.Join(dir, Placeholder)
	}
	return dir
}

// UnlessAbsent returns nil in place of fs.ErrNotExist.
func UnlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// seized matches what a fence in a bucket stores in place of a journal that does not exist yet.
var seized = regexp.MustCompile(`^\{"owner":\d+\}$`)

// ErrDamaged means that a file was read, and does not hold the document that it should.
var ErrDamaged = errors.New("it is damaged")

// Sizes returns the size of each entry of a folder, by name. The folder need not exist.
func Sizes(s Store, dir string) (map[string]int64, error) {
	entries, err := ListOrNone(s, dir)
	sizes := make(map[string]int64, len(entries))
	for _, e := range entries {
		sizes[e.Name()] = e.Size()
	}
	return sizes, err
}

// Load reads a JSON document, which must have a version. It returns nil if there is none.
func Load[T any](s Store, name string) (*T, error) {
	data, err := ReadFile(s, name)
	if errors.Is(err, fs.ErrNotExist) || seized.Match(data) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	document := new(T)
	if err := json.Unmarshal(data, document); errors.Is(err, wire.ErrVersion) {
		return nil, fmt.Errorf("read %s: %w", s.URL(name), err)
	} else if err != nil {
		return nil, fmt.Errorf("read %s: %w: %w", s.URL(name), ErrDamaged, err)
	} else if !bytes.Contains(data, []byte(`"version"`)) { // Such as {} or null, which would be read as empty.
		return nil, fmt.Errorf("read %s: %w: it has no version", s.URL(name), ErrDamaged)
	}
	return document, nil
}
