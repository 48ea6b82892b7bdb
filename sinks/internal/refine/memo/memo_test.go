package memo

import (
	"bytes"
	"strconv"
	"sync"
	"testing"
)

func TestAnAnswerIsWorkedOutOnceUnlessItsKeyIsLong(t *testing.T) {
	for size, want := range map[int]int{0: 1, maxKey: 1, maxKey + 1: 2} {
		var calls int
		c := New(64, func([]byte) int { calls++; return calls })
		c.Get(make([]byte, size))
		if got := *c.Get(make([]byte, size)); got != want {
			t.Errorf("a key of %d bytes took %d calls", size, got)
		}
	}
}

func TestAFullCacheStaysRightWhileCallersReuseTheirKeys(t *testing.T) {
	c := New(64, func(key []byte) []byte { return key })
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			var key []byte
			for i := range int64(20_000) {
				key = strconv.AppendInt(key[:0], i%100, 10)
				if got := *c.Get(key); !bytes.Equal(got, key) {
					t.Errorf("%s gave %s", key, got)
					return
				}
			}
		})
	}
	callers.Wait()
}
