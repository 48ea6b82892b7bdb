// Package memo remembers the answers of a costly function, in bounded memory.
package memo

import (
	"bytes"
	"hash/maphash"
	"math/rand/v2"
	"sync/atomic"
)

const (
	// maxKey is the longest key that is kept. A longer one is worked out each time.
	maxKey = 512
	// ways is how many slots a key may stand in. When all are taken, a random one gives way.
	ways = 8
)

// Cache is safe for concurrent use. A hit takes no lock and writes nothing, so all cores can share
// one and each answer is worked out about once.
type Cache[V any] struct {
	seed    maphash.Seed
	sets    [][ways]atomic.Pointer[entry[V]]
	compute func(key []byte) V
}

type entry[V any] struct {
	hash  uint64
	key   []byte
	value V
}

// New holds at most size answers. Compute gets a copy of the key, which its answer may refer to.
func New[V any](size int, compute func(key []byte) V) *Cache[V] {
	return &Cache[V]{maphash.MakeSeed(), make([][ways]atomic.Pointer[entry[V]], size/ways), compute}
}

// Get returns an answer that is shared, and must not be changed.
func (c *Cache[V]) Get(key []byte) *V {
	hash := maphash.Bytes(c.seed, key)
	set := &c.sets[hash%uint64(len(c.sets))]
	slot := 0
	for ; slot < ways; slot++ {
		e := set[slot].Load()
		if e == nil {
			break
		}
		if e.hash == hash && bytes.Equal(e.key, key) {
			return &e.value
		}
	}
	if slot == ways {
		slot = rand.IntN(ways)
	}
	own := bytes.Clone(key)
	e := &entry[V]{hash, own, c.compute(own)}
	if len(key) <= maxKey {
		set[slot].Store(e)
	}
	return &e.value
}
