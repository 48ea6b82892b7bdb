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
	guesses     []guess // By position in the object; nil until a path has been followed into one.
}

// maxDotted is the most keys in a path of which every reading is tried. Each further key doubles their number.
const maxDotted = 6

// readings lists the ways to take a path as keys, the preferred first: a.b is the member b of a, or else
// the key "a.b". A longer path than maxDotted is all nested objects, or one key.
func readings(path string) (all [][]string) {
	keys := strings.Split(path, ".")
	if len(keys) > maxDotted {
		return [][]string{keys, {path}}
	}
	for joined := 1; joined < len(keys); joined++ {
		for _, rest := range readings(strings.Join(keys[joined:], ".")) {
			all = append(all, append([]string{strings.Join(keys[:joined], ".")}, rest...))
		}
	}
	return append(all, []string{path})
}

func onlyNested(path string) [][]string { return [][]string{strings.Split(path, ".")} }

// add makes the value at some keys go to a slot.
func (n *node) add(keys []string, slot int) {
	for _, key := range keys {
		n.slotsInside = append(n.slotsInside, slot)
		n = n.member(key)
	}
	n.slots = append(n.slots, slot)
}

func (n *node) member(key string) *node {
	if n.members == nil {
		n.members = map[string]*node{}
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
