package prepare

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// A document that is written once lies alone in a folder. Those that cannot be worked out again have
// a copy beside the folder.
func fileIn(dir string) string { return path.Join(dir, path.Base(dir)+".json") }
func copyOf(dir string) string { return dir + ".copy.json" }

// once stores a document unless there is one, and returns the one that stands. Of several writers exactly one wins.
func once[T any](s store.Store, dir string, document *T) (*T, error) {
	if first, err := read[T](s, fileIn(dir)); first != nil || err != nil {
		return first, err
	}
	if err := store.PutOnce(s, layout.Scratch, fileIn(dir), wire.Marshal(document)); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("cannot write to storage root %s: %w", s.URL("."), err)
	}
	if first, err := read[T](s, fileIn(dir)); first != nil || err != nil {
		return first, err
	}
	return document, replace(s, fileIn(dir), document) // The folder holds a damaged one.
}

// read returns nil for a document that is missing or damaged. One of a later version is an error.
func read[T any](s store.Store, name string) (*T, error) {
	document, err := store.Load[T](s, name)
	if errors.Is(err, store.ErrDamaged) {
		return nil, nil
	}
	return document, err
}

// readEither reads a document that was written once, or else its copy.
func readEither[T any](s store.Store, dir string) (*T, error) {
	if document, err := read[T](s, fileIn(dir)); document != nil || err != nil {
		return document, err
	}
	return read[T](s, copyOf(dir))
}

// keepBoth writes whichever of a document and its copy is missing or damaged.
func keepBoth[T any](s store.Store, dir string, document *T) error {
	for _, name := range []string{fileIn(dir), copyOf(dir)} {
		found, err := read[T](s, name)
		if found == nil && err == nil {
			err = replace(s, name, document)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func replace(s store.Store, name string, document any) error {
	return store.Put(s, layout.Scratch, name, func(w store.Writer) error {
		_, err := w.Write(wire.Marshal(document))
		return err
	})
}
