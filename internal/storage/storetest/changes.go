package storetest

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/internal/storage/fence"
	"github.com/hourgate/hourgate/internal/storage/store"
)

func putMoveAndRemove(t *testing.T, s store.Store) {
	const odd = "a b/year=2026/é+%20&?#.json"
	for _, text := range []string{"first", "second"} {
		OK(t, store.Put(s, "scratch", odd, func(w store.Writer) error { _, err := w.Write([]byte(text)); return err }))
		WantContent(t, s, odd, text)
	}
	OK(t, store.Move(s, odd, "a b/moved"))
	WantContent(t, s, "a b/moved", "second")

	OK(t, store.PutOnce(s, "scratch", "a b c/once", []byte("first")))
	WantError(t, store.PutOnce(s, "scratch", "a b c/once", []byte("second")), fs.ErrExist)
	OK(t, s.RemoveAll("a b"))
	for name, want := range map[string]bool{odd: false, "a b/moved": false, "a b": false, "a b c": true, "a b c/once": true} {
		if got, err := store.Exists(s, name); got != want || err != nil {
			t.Errorf("%s exists: got %t, %v", name, got, err)
		}
	}
	WantContent(t, s, "a b c/once", "first")
}

func claim(t *testing.T, s store.Store) fence.Fence {
	t.Helper()
	f, err := fence.Claim(s, "owners")
	OK(t, err)
	return f
}

func fenceHolds(t *testing.T, s store.Store) {
	old := claim(t, s)
	OK(t, old.Decide("journal", []byte(`{"version":1,"number":1}`)))
	OK(t, old.Raise("hour/_GOOD", nil))
	Put(t, s, "work/1/rows", "old")

	current := claim(t, s)
	OK(t, current.Seize("journal"))
	OK(t, current.Lower("hour/_GOOD"))
	OK(t, current.Lower("hour/_ABSENT"))
	OK(t, current.Delete("absent"))
	OK(t, current.Raise("hour/_CHECKED", []byte("new")))
	OK(t, current.Write("status", []byte("new")))
	for _, err := range []error{
		old.Decide("journal", []byte(`{"version":1,"number":2}`)), old.Write("status", nil), old.Write("other", nil), old.Raise("hour/_GOOD", nil), old.Lower("hour/_CHECKED"),
		old.Lower("hour/_ABSENT"), old.Delete("hour"), old.Clear("work"), old.Replace("hour", "work/1", "_SUCCESS"),
	} {
		WantError(t, err, fence.ErrLost)
	}
	OK(t, current.Mend(0, nil))
	WantEntries(t, s, "hour", "_CHECKED")
	WantContent(t, s, "hour/_CHECKED", "new")
	WantContent(t, s, "status", "new")
	if entry, err := store.Load[struct{ Number int }](s, "journal"); err != nil || entry.Number != 1 {
		t.Errorf("the journal holds %+v, %v", entry, err)
	}
}

func folderIsReplaced(t *testing.T, s store.Store) {
	f := claim(t, s)
	Put(t, s, "staging/a", "segment")
	for range 2 {
		OK(t, f.Place(map[string]string{"staging/a": "raw/hour/a", "staging/lost": "raw/hour/lost"}))
		WantEntries(t, s, "raw/hour", "a")
	}
	for _, rows := range []string{"first", "second"} {
		Put(t, s, "work/1/"+rows+".parquet", rows)
		if _, is := s.(store.Bucket); is {
			Put(t, s, "work/1/_temporary/0/stale.parquet", rows)
		}
		OK(t, f.Replace("table/hour", "work/1", "_SUCCESS"))
		entries, err := s.List("table/hour")
		if OK(t, err); len(entries) != 2 || entries[0].Name() != "_SUCCESS" || !strings.HasSuffix(entries[1].Name(), ".parquet") {
			t.Fatalf("the folder holds %v", entries)
		}
		WantContent(t, s, "table/hour/"+entries[1].Name(), rows)
	}
	WantError(t, f.Replace("table/hour", "work/1", "_SUCCESS"), fs.ErrNotExist)
	WantContent(t, s, "table/hour/_SUCCESS", "")

	Put(t, s, "work/2/deep/rows", "")
	OK(t, f.Clear("work"))
	_, err := s.Stat("work/2/deep/rows")
	WantError(t, err, fs.ErrNotExist)
}
