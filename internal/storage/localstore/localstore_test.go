package localstore

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/storage/storetest"
)

func open(t *testing.T, root string) store.Store {
	t.Helper()
	s, err := Open(root)
	storetest.OK(t, err)
	storetest.OK(t, store.Probe(s, "."))
	t.Cleanup(func() { storetest.OK(t, s.Close()) })
	return s
}

func TestContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store { return open(t, t.TempDir()+"/made/by/probe") })
}

func TestOpenFinishesAnInterruptedRemoval(t *testing.T) {
	root := t.TempDir()
	s := open(t, root)
	leftover := filepath.Join(root, removingPrefix+"x")
	storetest.OK(t, os.MkdirAll(leftover+"/table", 0o700))
	storetest.WantEntries(t, s, ".")
	open(t, root)
	_, err := os.Stat(leftover)
	storetest.WantError(t, err, fs.ErrNotExist)
}
