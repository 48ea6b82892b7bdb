package table

import (
	"hash/maphash"
)

// dictionary numbers distinct strings from 0. Its hash table points into the page that the file will
// hold, so a string is stored once and the collector has no pointers to follow.
type dictionary struct {
	plain  []byte
	starts []uint32 // Where each string's length stands in plain, and then len(plain).
	slots  []slot   // A power of two of them, at most half in use.
	seed   maphash.Seed
	// recent has the number last found at each position of a map or array, where it is likely again.
	recent [16]uint32
}

// slot is free while number, a string's index plus one, is 0.
type slot struct{ hash, number uint32 }

func newDictionary() *dictionary {
	return &dictionary{starts: []uint32{0}, slots: make([]slot, 64), seed: maphash.MakeSeed()}
}

func (d *dictionary) size() int { return len(d.starts) - 1 }

func (d *dictionary) memory() int { return cap(d.plain) + 4*cap(d.starts) + 8*len(d.slots) }

func (d *dictionary) is(number uint32, text []byte) bool {
	return string(d.plain[d.starts[number-1]+4:d.starts[number]]) == string(text)
}

func (d *dictionary) find(text []byte, position int) (index uint32, found bool) {
	recent := &d.recent[uint(position)%uint(len(d.recent))]
	if *recent == 0 || !d.is(*recent, text) {
		s, _ := d.slotOf(text)
		*recent = s.number
	}
	return *recent - 1, *recent != 0
}

// slotOf returns the slot that has text, or else the free one where it belongs.
func (d *dictionary) slotOf(text []byte) (s *slot, hash uint32) {
	hash = uint32(maphash.Bytes(d.seed, text))
	for i := hash; ; i++ {
		s = &d.slots[i&uint32(len(d.slots)-1)]
		if s.number == 0 || s.hash == hash && d.is(s.number, text) {
			return s, hash
		}
	}
}

// add returns the index of text, which may be there already.
func (d *dictionary) add(text []byte) uint32 {
	if 2*d.size() >= len(d.slots) {
		d.grow()
	}
	s, hash := d.slotOf(text)
	if s.number == 0 {
		d.plain = appendPlain(d.plain, text)
		d.starts = append(d.starts, uint32(len(d.plain)))
		*s = slot{hash, uint32(d.size())}
	}
	return s.number - 1
}

func (d *dictionary) grow() {
	slots := make([]slot, 2*len(d.slots))
	mask := uint32(len(slots) - 1)
	for _, s := range d.slots {
		if s.number == 0 {
			continue
		}
		i := s.hash & mask
		for slots[i].number != 0 {
			i = (i + 1) & mask
		}
		slots[i] = s
	}
	d.slots = slots
}
