package scan

import (
	"encoding/binary"
	"strings"
)

const (
	guessedMembers = 128 // Later members of an object are looked up by name.
	guessBytes     = 32  // So are longer keys.
)

// node is one step of the wanted paths.
type node struct {
	slots       []int // The paths that end here, as indexes into Picker.values.
	slotsInside []int // The paths that go on from here.
	members     map[string]*node
	guesses     []guess // By position in the object; nil where no path goes on.
}

func newTree(paths []string) *node {
	root := &node{}
	for slot, path := range paths {
		if path == "" {
			continue
		}
		n := root
		for key := range strings.SplitSeq(path, ".") {
			n.slotsInside = append(n.slotsInside, slot)
			n = n.member(key)
		}
		n.slots = append(n.slots, slot)
	}
	return root
}

func (n *node) member(key string) *node {
	if n.members == nil {
		n.members = map[string]*node{}
		n.guesses = make([]guess, guessedMembers)
	}
	if n.members[key] == nil {
		n.members[key] = &node{}
	}
	return n.members[key]
}

// guess is how a key and its colon were last spelled at one position of an object. A producer writes its
// keys in one order, so one comparison nearly always replaces validating, unescaping and looking up the key.
type guess struct {
	words, masks [guessBytes / 8]uint64
	length       int   // Zero until set.
	member       *node // Nil if no path wants the key.
}

func (g *guess) set(spelling []byte, member *node) {
	if len(spelling) > guessBytes {
		return
	}
	var padded [guessBytes]byte
	copy(padded[:], spelling)
	for w := range g.words {
		g.words[w] = binary.LittleEndian.Uint64(padded[8*w:])
		g.masks[w] = 1<<(8*max(len(spelling)-8*w, 0)) - 1
	}
	g.length, g.member = len(spelling), member
}

// matches reports whether b begins with the guess.
func (g *guess) matches(b []byte) bool {
	if len(b) < guessBytes || g.length == 0 {
		return false
	}
	return (binary.LittleEndian.Uint64(b)&g.masks[0]^g.words[0])|
		(binary.LittleEndian.Uint64(b[8:])&g.masks[1]^g.words[1])|
		(binary.LittleEndian.Uint64(b[16:])&g.masks[2]^g.words[2])|
		(binary.LittleEndian.Uint64(b[24:])&g.masks[3]^g.words[3]) == 0
}
