//go:build real

package hdfsstore

import (
	"sync"
	"testing"

	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/storage/storetest"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

// overtaken calls between once, after a file is opened and before it is read.
type overtaken struct {
	store.Store
	between func()
}

func (s overtaken) Open(name string) (store.Reader, error) {
	r, err := s.Store.Open(name)
	s.between()
	return r, err
}

func TestRealHDFSReadsAgainAFileThatWasReplaced(t *testing.T) {
	s := prepared(t, testenv.HDFSRoot(t))
	storetest.Put(t, s, "status", "old")
	witness, err := s.Open("status")
	storetest.OK(t, err)
	defer witness.Close()

	storetest.WantContent(t, overtaken{s, sync.OnceFunc(func() {
		storetest.Put(t, s, "next", "newer")
		storetest.OK(t, store.Move(s, "next", "status"))
		testenv.Eventually(t, "the old file's blocks are gone", func() bool {
			_, err = witness.ReadAt(make([]byte, 3), 0)
			return err != nil
		})
		storetest.WantError(t, err, store.ErrReplaced)
	})}, "status", "newer")
}
