package store

import (
	"bytes"
	"io"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
)

func TestLocalContract(t *testing.T) {
	runContract(t, func(t testing.TB) string { return t.TempDir() + "/made/by/open" })
}

// runContract holds every backend to the promises of Store.
func runContract(t *testing.T, newRoot func(testing.TB) string) {
	for name, run := range map[string]func(*testing.T, Store){
		"a new root is empty":               newRootIsEmpty,
		"bytes come back":                   bytesComeBack,
		"parallel reads":                    parallelReads,
		"create is exclusive":               createIsExclusive,
		"absent names":                      absentNames,
		"others cannot read":                othersCannotRead,
		"list is sorted":                    listIsSorted,
		"a file replaces a file":            fileReplacesFile,
		"a folder replaces no entries":      folderReplacesNoEntries,
		"a deleted folder fences":           deletedFolderFences,
		"abandon":                           abandon,
		"names cannot leave the root":       namesStayInside,
		"a file is not mistaken for folder": fileIsNoFolder,
	} {
		t.Run(name, func(t *testing.T) { run(t, open(t, newRoot(t))) })
	}
}

func newRootIsEmpty(t *testing.T, s Store) {
	wantEntries(t, s, ".")
	if got, want := s.URL("year=2026/a"), s.URL(".")+"/year=2026/a"; got != want {
		t.Errorf("URL is %q, want %q", got, want)
	}
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func bytesComeBack(t *testing.T, s Store) {
	for _, size := range []int{0, 1, 513, 65536, 1<<20 + 1} {
		name, data := strconv.Itoa(size), noise(size)
		ok(t, WriteFile(s, name, data))
		wantContent(t, s, name, string(data))
		info, err := s.Stat(name)
		ok(t, err)
		if info.Size() != int64(size) || info.IsDir() || info.Name() != name {
			t.Errorf("stat of %d bytes gives %s", size, fs.FormatFileInfo(info))
		}
	}
	ok(t, WriteFile(s, "seek", noise(40)))
	r, err := s.Open("seek")
	ok(t, err)
	defer r.Close()
	ok(t, iotest.TestReader(r, noise(40)))
}

func parallelReads(t *testing.T, s Store) {
	const part = 100_000
	data := noise(8 * part)
	ok(t, WriteFile(s, "file", data))
	r, err := s.Open("file")
	ok(t, err)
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

func createIsExclusive(t *testing.T, s Store) {
	var winners atomic.Int32
	var rivals sync.WaitGroup
	for range 4 {
		rivals.Go(func() {
			if err := s.MkdirAll("a/b"); err != nil {
				t.Error(err)
			}
			if err := WriteFile(s, "a/b/file", []byte("first")); err != nil {
				wantError(t, err, fs.ErrExist)
			} else {
				winners.Add(1)
			}
		})
	}
	rivals.Wait()
	if winners.Load() != 1 {
		t.Errorf("%d writers created the same file", winners.Load())
	}
	wantError(t, WriteFile(s, "a/b/file", []byte("second")), fs.ErrExist)
	wantError(t, WriteFile(s, "a/b", nil), fs.ErrExist)
	wantContent(t, s, "a/b/file", "first")
}

func absentNames(t *testing.T, s Store) {
	_, err := s.Open("absent")
	wantError(t, err, fs.ErrNotExist)
	_, err = s.Stat("absent/too")
	wantError(t, err, fs.ErrNotExist)
	_, err = s.List("absent")
	wantError(t, err, fs.ErrNotExist)
	wantError(t, s.Rename("absent", "elsewhere"), fs.ErrNotExist)
	ok(t, s.RemoveAll("absent/too"))
}

func othersCannotRead(t *testing.T, s Store) {
	put(t, s, "a/b/file", "")
	folder := fs.ModeDir | 0o750
	for name, want := range map[string]fs.FileMode{".": folder, "a": folder, "a/b": folder, "a/b/file": 0o640} {
		info, err := s.Stat(name)
		ok(t, err)
		if extra := info.Mode() &^ (want | fs.ModeSetgid); extra != 0 { // A umask may take more away.
			t.Errorf("%s has mode %v, want %v", name, info.Mode(), want)
		}
	}
}

func listIsSorted(t *testing.T, s Store) {
	names := strings.Fields("b _GOOD é a=10 Z a=9 .hidden")
	for _, name := range names {
		put(t, s, "dir/"+name, "")
	}
	slices.Sort(names)
	wantEntries(t, s, "dir", names...)
}

func fileReplacesFile(t *testing.T, s Store) {
	put(t, s, "from/file", "new")
	put(t, s, "to/file", "older")
	ok(t, s.Rename("from/file", "to/file"))
	wantEntries(t, s, "from")
	wantError(t, s.Rename("from/file", "to/file"), fs.ErrNotExist)
	ok(t, s.Rename("to/file", "to/file"))
	wantContent(t, s, "to/file", "new")
}

func folderReplacesNoEntries(t *testing.T, s Store) {
	put(t, s, "new/a", "a")
	put(t, s, "full/b", "b")
	wantError(t, s.Rename("new", "full"), fs.ErrExist)
	wantEntries(t, s, "full", "b")

	ok(t, s.MkdirAll("empty"))
	ok(t, s.Rename("new", "empty"))
	ok(t, s.Rename("empty", "absent"))
	wantEntries(t, s, ".", "absent", "full")
	wantContent(t, s, "absent/a", "a")
}

func deletedFolderFences(t *testing.T, s Store) {
	put(t, s, "hour/_GOOD", "")
	put(t, s, "owner/table/part", "rows")
	w, err := s.Create("owner/open")
	ok(t, err)
	_, err = w.Write([]byte("bytes"))
	ok(t, err)

	ok(t, s.RemoveAll("owner"))

	if w.Close() == nil {
		t.Error("Close called a deleted file durable")
	}
	wantError(t, WriteFile(s, "owner/flag", nil), fs.ErrNotExist)
	wantError(t, s.Rename("hour/_GOOD", "owner/_GOOD"), fs.ErrNotExist)
	wantError(t, s.Rename("hour", "owner/hour"), fs.ErrNotExist)
	wantError(t, s.Rename("owner/table", "hour/table"), fs.ErrNotExist)
	wantEntries(t, s, ".", "hour")
	wantEntries(t, s, "hour", "_GOOD")
}

func abandon(t *testing.T, s Store) {
	w, err := s.Create("file")
	ok(t, err)
	_, err = w.Write(noise(200_000))
	ok(t, err)
	w.Abandon()
	w.Abandon()
	_, err = w.Write([]byte("more"))
	wantError(t, err, fs.ErrClosed)
	wantError(t, w.Close(), fs.ErrClosed)

	ok(t, s.RemoveAll("file"))
	put(t, s, "file", "again")
	wantContent(t, s, "file", "again")
}

func namesStayInside(t *testing.T, s Store) {
	put(t, s, "file", "")
	for _, name := range []string{"", "..", "../x", "/x", "a/../../x"} {
		wantError(t, WriteFile(s, name, nil), fs.ErrInvalid)
		wantError(t, s.Rename("file", name), fs.ErrInvalid)
	}
	wantError(t, s.RemoveAll("."), fs.ErrInvalid)
	wantError(t, s.RemoveAll(""), fs.ErrInvalid)
	wantEntries(t, s, ".", "file")
}

func fileIsNoFolder(t *testing.T, s Store) {
	put(t, s, "file", "kept")
	put(t, s, "folder/entry", "kept")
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
	wantContent(t, s, "file", "kept")
	wantContent(t, s, "folder/entry", "kept")
}
