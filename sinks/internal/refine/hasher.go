package refine

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/hourgate/hourgate/internal/record/scan"
)

// A fingerprint has 128 bits: among a billion rows, the chance that any two share one is below 1e-20.
type fingerprint = xxh3.Uint128

// hasher gives records their fingerprints, and reuses its memory.
type hasher struct {
	number, text []byte
	// keys are those of the last record, in order. Most records have the same.
	keys []hashedKey
	// repeats says that one of them came twice.
	repeats bool
}

type hashedKey struct {
	spelling string
	hash     uint64
}

// hash is equal for records whose members are all equal, whichever of them the columns read. It ignores
// the members' order, null members, and how a string or a number is spelled. Objects and arrays count as written.
func (h *hasher) hash(record []byte) (sum fingerprint) {
	h.text = slices.Grow(h.text[:0], len(record))
	known, members := len(h.keys), 0 // Known becomes -1 once a key differs from the last record's.
	for key, value := range scan.Members(record) {
		if members >= len(h.keys) || h.keys[members].spelling != string(key.Raw) {
			h.keys, known = append(h.keys[:members], hashedKey{string(key.Raw), xxh3.Hash(key.Text(h.text))}), -1
		}
		member := h.hashMember(h.keys[members].hash, value)
		sum.Hi, sum.Lo, members = sum.Hi+member.Hi, sum.Lo+member.Lo, members+1
	}
	if members != known {
		h.keys = h.keys[:members]
		h.repeats = hasRepeats(h.keys)
	}
	if h.repeats {
		return xxh3.Hash128(record) // The last of repeated keys wins, so here the order matters.
	}
	return sum
}

func (h *hasher) hashMember(key uint64, value scan.Value) fingerprint {
	switch value.Kind {
	case scan.Null:
		return fingerprint{}
	case scan.String:
		return xxh3.Hash128Seed(value.Text(h.text), key)
	case scan.Number:
		h.number = value.AppendCanonical(h.number[:0])
		return xxh3.Hash128Seed(h.number, key)
	default:
		return xxh3.Hash128Seed(value.Raw, ^key)
	}
}

func hasRepeats(keys []hashedKey) bool {
	hashes := make([]uint64, len(keys))
	for i, key := range keys {
		hashes[i] = key.hash
	}
	slices.Sort(hashes)
	return len(slices.Compact(hashes)) < len(keys)
}
