//go:build real

package store

import (
	"sync"
	"testing"

	"github.com/hourgate/hourgate/internal/test/testenv"
)

// overtaken calls between once, after a file is opened and before it is read.
type overtaken struct {
	Store
	between func()
}

func (s overtaken) Open(name string) (Reader, error) {
	r, err := s.Store.Open(name)
	s.between()
	return r, err
}

func TestRealHDFSReadsAgainAFileThatWasReplaced(t *testing.T) {
	s := open(t, testenv.HDFSRoot(t))
	put(t, s, "status", "old")
	witness, err := s.Open("status")
	ok(t, err)
	defer witness.Close()

	wantContent(t, overtaken{s, sync.OnceFunc(func() {
		put(t, s, "next", "newer")
		ok(t, s.Rename("next", "status"))
		testenv.Eventually(t, "the old file's blocks are gone", func() bool {
			_, err = witness.ReadAt(make([]byte, 3), 0)
			return err != nil
		})
		wantError(t, err, errReplaced)
	})}, "status", "newer")
}
