package memstore

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/storage/localstore"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/storage/storetest"
)

func TestContract(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return New("/memory", time.Now) })
}

func TestItAnswersAsALocalFolderDoes(t *testing.T) {
	local, err := localstore.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer local.Close()
	memory, random := New("/memory", time.Now), rand.New(rand.NewPCG(1, 1))
	folders := []string{"a", "b", "a/c", "b/c", "a/d"}
	folder := func() string { return folders[random.IntN(len(folders))] }
	file := func() string { return folder() + "/file" + fmt.Sprint(random.IntN(2)) }
	for step := range 600 {
		dir, otherDir, name, otherName := folder(), folder(), file(), file()
		calls := []func(store.FileSystem) error{
			func(s store.FileSystem) error { return s.MkdirAll(dir) },
			func(s store.FileSystem) error { return store.WriteFile(s, name, fmt.Append(nil, step)) },
			func(s store.FileSystem) error { return s.Rename(name, otherName) },
			func(s store.FileSystem) error { return s.RemoveAll(name) },
			func(s store.FileSystem) error { _, err := s.Stat(name); return err },
			func(s store.FileSystem) error { _, err := s.List(dir); return err },
			func(s store.FileSystem) error { return s.RemoveAll(path.Join(dir, "c")) },
			func(s store.FileSystem) error { return s.Rename(path.Join(dir, "c"), path.Join(otherDir, "d")) },
		}
		which := random.IntN(len(calls))
		want, got := calls[which](local.(store.FileSystem)), calls[which](memory)
		if kind(got) != kind(want) {
			t.Fatalf("step %d, call %d: the error is %v, want %v", step, which, got, want)
		}
		if got, want := tree(t, memory, "."), tree(t, local, "."); got != want {
			t.Fatalf("step %d, call %d: the store holds\n%s\nwant\n%s", step, which, got, want)
		}
	}
}

func kind(err error) string {
	for _, known := range []error{nil, fs.ErrNotExist, fs.ErrExist} {
		if errors.Is(err, known) {
			return fmt.Sprint(known)
		}
	}
	return "another error"
}

func tree(t *testing.T, s store.Store, dir string) string {
	entries, err := s.List(dir)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	for _, e := range entries {
		name := path.Join(dir, e.Name())
		if e.IsDir() {
			fmt.Fprintf(&out, "%s/\n%s", name, tree(t, s, name))
			continue
		}
		data, err := store.ReadFile(s, name)
		fmt.Fprintf(&out, "%s %d %s %v\n", name, e.Size(), data, err)
	}
	return out.String()
}

func TestAFileInADeletedFolderIsNotDurable(t *testing.T) {
	s := New("/memory", time.Now)
	if err := s.MkdirAll("owner"); err != nil {
		t.Fatal(err)
	}
	w, err := s.Create("owner/file")
	if err != nil {
		t.Fatal(err)
	}
	if err := s.RemoveAll("owner"); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Close returned %v, want %v", err, fs.ErrNotExist)
	}
}
