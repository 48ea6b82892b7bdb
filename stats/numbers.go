package stats

import (
	"cmp"
	"iter"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// numbers is a set of 64-bit numbers. Roaring's own has no way to walk ranges, and walking single
// numbers would take seconds for a large hour.
type numbers struct {
	parts []part // Sorted.
	block uint64 // One more than the block last added to.
}

type part struct {
	high uint32
	lows *roaring.Bitmap
}

func (n *numbers) lows(high uint32) *roaring.Bitmap {
	if len(n.parts) == 1 && n.parts[0].high == high {
		return n.parts[0].lows
	}
	at, found := n.find(high)
	if !found {
		n.parts = slices.Insert(n.parts, at, part{high: high, lows: roaring.New()})
	}
	return n.parts[at].lows
}

// add returns how many blocks of 65,536 numbers it began.
func (n *numbers) add(x uint64) (begun int) {
	lows := n.lows(uint32(x >> 32))
	if block := x>>16 + 1; block != n.block {
		n.block = block
		if start := x & 0xffff0000; lows.CardinalityInRange(start, start+1<<16) == 0 {
			begun = 1
		}
	}
	lows.Add(uint32(x))
	return begun
}

// union returns how many blocks it began.
func (n *numbers) union(other *numbers) (begun int) {
	n.addParts(other.parts)
	for _, p := range other.parts {
		lows := n.lows(p.high)
		before := lows.Stats().Containers
		lows.Or(p.lows)
		begun += int(lows.Stats().Containers - before)
	}
	return begun
}

// addParts makes room for all of another set's parts in one pass. Wild numbers have a part each.
func (n *numbers) addParts(others []part) {
	var fresh []part
	for _, p := range others {
		if _, found := n.find(p.high); !found {
			fresh = append(fresh, part{high: p.high, lows: roaring.New()})
		}
	}
	i, j := len(n.parts)-1, len(fresh)-1
	n.parts = append(n.parts, fresh...)
	for at := len(n.parts) - 1; j >= 0; at-- {
		if i >= 0 && n.parts[i].high > fresh[j].high {
			n.parts[at], i = n.parts[i], i-1
		} else {
			n.parts[at], j = fresh[j], j-1
		}
	}
}

func (n *numbers) find(high uint32) (int, bool) {
	return slices.BinarySearchFunc(n.parts, high, func(p part, high uint32) int { return cmp.Compare(p.high, high) })
}

func (n *numbers) count() (count int64) {
	for _, p := range n.parts {
		count += int64(p.lows.GetCardinality())
	}
	return count
}

// min and max need a set that is not empty.
func (n *numbers) min() uint64 {
	return uint64(n.parts[0].high)<<32 | uint64(n.parts[0].lows.Minimum())
}

func (n *numbers) max() uint64 {
	p := n.parts[len(n.parts)-1]
	return uint64(p.high)<<32 | uint64(p.lows.Maximum())
}

// ranges yields the first and last of each stretch of consecutive numbers, in order.
func (n *numbers) ranges() iter.Seq2[uint64, uint64] {
	return func(yield func(uint64, uint64) bool) {
		for _, p := range n.parts {
			base := uint64(p.high) << 32
			for first, end := range p.lows.Ranges() {
				if !yield(base+uint64(first), base+end-1) {
					return
				}
			}
		}
	}
}
