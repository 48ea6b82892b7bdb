package store

import (
	"crypto/rand"
	"fmt"
	"path"
)

// Put writes or replaces a file atomically, by way of a scratch folder. It is for a writer that owns no fence.
func Put(s Store, scratch, name string, write func(Writer) error) error {
	temp := path.Join(scratch, rand.Text())
	err := s.MkdirAll(scratch)
	if err == nil {
		err = s.MkdirAll(path.Dir(name))
	}
	if err == nil {
		err = create(s, temp, write)
	}
	if err == nil {
		err = s.Rename(temp, name)
	}
	if err != nil {
		_ = s.RemoveAll(temp)
		return fmt.Errorf("write %s: %w", s.URL(name), err)
	}
	return nil
}

func create(s Store, name string, write func(Writer) error) error {
	w, err := s.Create(name)
	if err != nil {
		return err
	}
	defer w.Abandon()
	if err := write(w); err != nil {
		return err
	}
	return w.Close()
}
