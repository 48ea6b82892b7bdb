package main

import (
	"io/fs"

	"github.com/hourgate/hourgate/internal/storage/store"
)

// storage is a root as one process calls it. It tells the oracle of each change as it happens.
type storage struct {
	store.Store
	process *process
}

// answer is process.call for a call that returns something.
func answer[T any](p *process, verb, name string, do func(string) (T, error)) (T, error) {
	var result, nothing T
	if err := p.call(verb, name, func() (err error) { result, err = do(name); return err }); err != nil {
		return nothing, err
	}
	return result, nil
}

func (s storage) Create(name string) (store.Writer, error) {
	w, err := answer(s.process, "create", name, s.Store.Create)
	if err != nil {
		return nil, err
	}
	s.process.oracle.changed(name)
	return writer{Writer: w, name: name, process: s.process}, nil
}

func (s storage) Open(name string) (store.Reader, error) {
	return answer(s.process, "open", name, s.Store.Open)
}

func (s storage) Stat(name string) (fs.FileInfo, error) {
	return answer(s.process, "stat", name, s.Store.Stat)
}

func (s storage) List(dir string) ([]fs.FileInfo, error) {
	return answer(s.process, "list", dir, s.Store.List)
}

func (s storage) MkdirAll(dir string) error {
	return s.process.call("mkdir", dir, func() error { return s.Store.MkdirAll(dir) })
}

func (s storage) Rename(from, to string) error {
	return s.process.call("rename to", to, func() error {
		err := store.Move(s.Store, from, to)
		if err == nil {
			s.process.oracle.renamed(s.process, from, to)
		}
		return err
	})
}

func (s storage) RemoveAll(name string) error {
	return s.process.call("remove", name, func() error {
		err := s.Store.RemoveAll(name)
		if err == nil {
			s.process.oracle.removed(name)
		}
		return err
	})
}

type writer struct {
	store.Writer
	name    string
	process *process
}

func (w writer) Write(data []byte) (int, error) {
	return answer(w.process, "write", w.name, func(string) (int, error) { return w.Writer.Write(data) })
}

func (w writer) Close() error { return w.process.call("close", w.name, w.Writer.Close) }
