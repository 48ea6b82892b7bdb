// Package fence keeps a paused owner from changing storage after another has taken over.
//
// Kafka fences no file system. So each owner makes a folder of its own and deletes all others, and
// moves things into and out of place only by rename through that folder. Two owners that race may
// delete each other's folder, but cannot both keep one.
package fence

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/hourgate/hourgate/internal/storage/store"
)

// ErrLost means that another owner has claimed the fence.
var ErrLost = errors.New("another instance has taken over")

// Fence is one owner's folder. It is safe for concurrent use.
type Fence struct {
	store store.Store
	dir   string
}

// Claim fences every earlier owner of dir. Read shared state only after it returns.
func Claim(s store.Store, dir string) (*Fence, error) {
	mine := rand.Text()
	f := &Fence{store: s, dir: path.Join(dir, mine)}
	if err := s.MkdirAll(f.dir); err != nil {
		return nil, fmt.Errorf("claim %s: %w", dir, err)
	}
	owners, err := s.List(dir)
	if err != nil {
		return nil, fmt.Errorf("claim %s: %w", dir, err)
	}
	for _, owner := range owners {
		if owner.Name() == mine {
			continue
		}
		if err := s.RemoveAll(path.Join(dir, owner.Name())); err != nil {
			return nil, fmt.Errorf("fence the previous owner of %s: %w", dir, err)
		}
	}
	return f, nil
}

// Temp returns an unused name inside the fence. Calling MkdirAll on it could bring a deleted fence
// back: build a folder elsewhere, and pass it to Move.
func (f *Fence) Temp() string { return path.Join(f.dir, rand.Text()) }

// Put writes or replaces a file atomically, making its folder if need be.
func (f *Fence) Put(name string, data []byte) error {
	temp := f.Temp()
	if err := store.WriteFile(f.store, temp, data); err != nil {
		return f.explain("write "+name, err)
	}
	return f.place(temp, name)
}

// Move brings a finished file or folder into place. A folder's destination must not exist.
func (f *Fence) Move(from, to string) error {
	temp := f.Temp()
	if err := f.store.Rename(from, temp); err != nil {
		return f.explain("move "+from, err)
	}
	return f.place(temp, to)
}

func (f *Fence) place(temp, name string) error {
	err := f.store.Rename(temp, name)
	if errors.Is(err, fs.ErrNotExist) && f.Held() == nil {
		if err = f.store.MkdirAll(path.Dir(name)); err == nil {
			err = f.store.Rename(temp, name)
		}
	}
	return f.explain("publish "+name, err)
}

// Remove deletes a file or a tree atomically. One that is absent is no error.
func (f *Fence) Remove(name string) error {
	temp := f.Temp()
	err := f.store.Rename(name, temp)
	if errors.Is(err, fs.ErrNotExist) {
		return f.Held()
	}
	if err == nil {
		err = f.store.RemoveAll(temp)
	}
	return f.explain("remove "+name, err)
}

// Held returns ErrLost once another owner has claimed the fence.
func (f *Fence) Held() error {
	_, err := f.store.Stat(f.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return ErrLost
	}
	return err
}

func (f *Fence) explain(action string, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, fs.ErrNotExist) && errors.Is(f.Held(), ErrLost) {
		err = ErrLost
	}
	return fmt.Errorf("%s: %w", action, err)
}
