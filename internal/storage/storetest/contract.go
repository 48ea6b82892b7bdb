// Package storetest holds the contract test that every storage back end runs, and helpers for their own tests.
package storetest

import (
	"bytes"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/hourgate/hourgate/internal/storage/store"
)

// Run checks that a back end keeps the promises of store.Store. Each case calls newStore, which returns a
// store whose root exists and is empty.
func Run(t *testing.T, newStore func(*testing.T) store.Store) {
	runCases(t, newStore, map[string]func(*testing.T, store.Store){
		"a new root is empty":         newRootIsEmpty,
		"bytes come back":             bytesComeBack,
		"parallel reads":              parallelReads,
		"create is exclusive":         createIsExclusive,
		"absent names":                absentNames,
		"list is sorted":              listIsSorted,
		"abandon":                     abandon,
		"names cannot leave the root": namesStayInside,
		"put, move and remove":        putMoveAndRemove,
		"the fence holds":             fenceHolds,
		"a folder is replaced":        folderIsReplaced,
	})
	if _, is := newStore(t).(store.FileSystem); is {
		runCases(t, newStore, map[string]func(*testing.T, store.FileSystem){
			"others cannot read":                othersCannotRead,
			"a file replaces a file":            fileReplacesFile,
			"a folder replaces no entries":      folderReplacesNoEntries,
			"a deleted folder fences":           deletedFolderFences,
			"a file is not mistaken for folder": fileIsNoFolder,
		})
	}
}

func runCases[S store.Store](t *testing.T, newStore func(*testing.T) store.Store, cases map[string]func(*testing.T, S)) {
	for name, run := range cases {
		t.Run(name, func(t *testing.T) { run(t, newStore(t).(S)) })
	}
}

func newRootIsEmpty(t *testing.T, s store.Store) {
	WantEntries(t, s, ".")
	if got, want := s.URL("year=2026/a"), s.URL(".")+"/year=2026/a"; got != want {
		t.Errorf("URL is %q, want %q", got, want)
	}
}

func bytesComeBack(t *testing.T, s store.Store) {
	for _, size := range []int{0, 1, 513, 65536, 1<<20 + 1, 9 << 20} {
		name, data := strconv.Itoa(size), Noise(size)
		OK(t, store.WriteFile(s, name, data))
		WantContent(t, s, name, string(data))
		info, err := s.Stat(name)
		OK(t, err)
		if info.Size() != int64(size) || info.IsDir() || info.Name() != name {
			t.Errorf("stat of %d bytes gives %s", size, fs.FormatFileInfo(info))
		}
	}
	OK(t, store.WriteFile(s, "seek", Noise(40)))
	r, err := s.Open("seek")
	OK(t, err)
	defer r.Close()
	OK(t, iotest.TestReader(r, Noise(40)))
}

func parallelReads(t *testing.T, s store.Store) {
	const part = 100_000
	data := Noise(8 * part)
	OK(t, store.WriteFile(s, "file", data))
	r, err := s.Open("file")
	OK(t, err)
	defer r.Close()
	var readers sync.WaitGroup
	for offset := 0; offset < len(data); offset += part {
		readers.Go(func() {
			got, err := io.ReadAll(io.NewSectionReader(r, int64(offset), part))
			if err != nil || !bytes.Equal(got, data[offset:offset+part]) {
				t.Errorf("wrong bytes at offset %d; error %v", offset, err)
			}
		})
	}
	readers.Wait()
}

func createIsExclusive(t *testing.T, s store.Store) {
	var winners atomic.Int32
	var rivals sync.WaitGroup
	for range 4 {
		rivals.Go(func() {
			if err := s.MkdirAll("a/b"); err != nil {
				t.Error(err)
			}
			if err := store.WriteFile(s, "a/b/file", []byte("first")); err != nil {
				WantError(t, err, fs.ErrExist)
			} else {
				winners.Add(1)
			}
		})
	}
	rivals.Wait()
	if winners.Load() != 1 {
		t.Errorf("%d writers created the same file", winners.Load())
	}
	WantError(t, store.WriteFile(s, "a/b/file", []byte("second")), fs.ErrExist)
	WantContent(t, s, "a/b/file", "first")
}

func absentNames(t *testing.T, s store.Store) {
	_, err := s.Open("absent")
	WantError(t, err, fs.ErrNotExist)
	_, err = s.Stat("absent/too")
	WantError(t, err, fs.ErrNotExist)
	_, err = s.List("absent")
	WantError(t, err, fs.ErrNotExist)
	WantError(t, store.Move(s, "absent", "elsewhere"), fs.ErrNotExist)
	OK(t, s.RemoveAll("absent/too"))
}

func othersCannotRead(t *testing.T, s store.FileSystem) {
	Put(t, s, "a/b/file", "")
	folder := fs.ModeDir | 0o750
	for name, want := range map[string]fs.FileMode{".": folder, "a": folder, "a/b": folder, "a/b/file": 0o640} {
		info, err := s.Stat(name)
		OK(t, err)
		if extra := info.Mode() &^ (want | fs.ModeSetgid); extra != 0 { // A umask may take more away.
			t.Errorf("%s has mode %v, want %v", name, info.Mode(), want)
		}
	}
}

func listIsSorted(t *testing.T, s store.Store) {
	names := strings.Fields("b _GOOD é a=10 Z a=9 .hidden")
	for _, name := range names {
		Put(t, s, "dir/"+name, "")
	}
	slices.Sort(names)
	WantEntries(t, s, "dir", names...)
}

func fileReplacesFile(t *testing.T, s store.FileSystem) {
	Put(t, s, "from/file", "new")
	Put(t, s, "to/file", "older")
	OK(t, s.Rename("from/file", "to/file"))
	WantEntries(t, s, "from")
	WantError(t, s.Rename("from/file", "to/file"), fs.ErrNotExist)
	OK(t, s.Rename("to/file", "to/file"))
	WantContent(t, s, "to/file", "new")
}

func folderReplacesNoEntries(t *testing.T, s store.FileSystem) {
	Put(t, s, "new/a", "a")
	Put(t, s, "full/b", "b")
	WantError(t, s.Rename("new", "full"), fs.ErrExist)
	WantEntries(t, s, "full", "b")

	OK(t, s.MkdirAll("empty"))
	OK(t, s.Rename("new", "empty"))
	OK(t, s.Rename("empty", "absent"))
	WantEntries(t, s, ".", "absent", "full")
	WantContent(t, s, "absent/a", "a")
}

func deletedFolderFences(t *testing.T, s store.FileSystem) {
	Put(t, s, "hour/_GOOD", "")
	Put(t, s, "owner/table/part", "rows")
	w, err := s.Create("owner/open")
	OK(t, err)
	_, err = w.Write([]byte("bytes"))
	OK(t, err)

	OK(t, s.RemoveAll("owner"))

	if w.Close() == nil {
		t.Error("Close called a deleted file durable")
	}
	WantError(t, store.WriteFile(s, "owner/flag", nil), fs.ErrNotExist)
	WantError(t, s.Rename("hour/_GOOD", "owner/_GOOD"), fs.ErrNotExist)
	WantError(t, s.Rename("hour", "owner/hour"), fs.ErrNotExist)
	WantError(t, s.Rename("owner/table", "hour/table"), fs.ErrNotExist)
	WantEntries(t, s, ".", "hour")
	WantEntries(t, s, "hour", "_GOOD")
}

func abandon(t *testing.T, s store.Store) {
	w, err := s.Create("file")
	OK(t, err)
	_, err = w.Write(Noise(200_000))
	OK(t, err)
	w.Abandon()
	w.Abandon()
	_, err = w.Write([]byte("more"))
	WantError(t, err, fs.ErrClosed)
	WantError(t, w.Close(), fs.ErrClosed)

	OK(t, s.RemoveAll("file"))
	Put(t, s, "file", "again")
	WantContent(t, s, "file", "again")
}

func namesStayInside(t *testing.T, s store.Store) {
	Put(t, s, "file", "")
	for _, name := range []string{"", "..", "../x", "/x", "a/../../x"} {
		WantError(t, store.WriteFile(s, name, nil), fs.ErrInvalid)
		WantError(t, store.Move(s, "file", name), fs.ErrInvalid)
	}
	WantError(t, s.RemoveAll("."), fs.ErrInvalid)
	WantError(t, s.RemoveAll(""), fs.ErrInvalid)
	WantEntries(t, s, ".", "file")
}

func fileIsNoFolder(t *testing.T, s store.FileSystem) {
	Put(t, s, "file", "kept")
	Put(t, s, "folder/entry", "kept")
	WantError(t, store.WriteFile(s, "folder", nil), fs.ErrExist)
	_, listErr := s.List("file")
	for what, err := range map[string]error{
		"list a file":             listErr,
		"make a folder on a file": s.MkdirAll("file"),
		"make one below a file":   s.MkdirAll("file/below"),
		"rename a file on folder": s.Rename("file", "folder"),
		"rename a folder on file": s.Rename("folder", "file"),
	} {
		if err == nil {
			t.Errorf("%s: no error", what)
		}
	}
	WantContent(t, s, "file", "kept")
	WantContent(t, s, "folder/entry", "kept")
}
