package refine

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/hourgate/hourgate/internal/scan"
)

// A fingerprint has 128 bits: among a billion rows, the chance that any two share one is below 1e-20.
type fingerprint = xxh3.Uint128

// hasher gives records their fingerprints, and reuses its memory.
type hasher struct {
	member, text []byte
	keys         []uint64 // The hashes of the record's keys.
	// distinctKeys is the sum of the latest keys of which none came twice. Most records have the same.
	distinctKeys uint64
}

// hash is equal for records whose members are all equal, whichever of them the columns read. It ignores
// the members' order, null members, and how a string or a number is spelled. Objects and arrays count as written.
func (h *hasher) hash(record []byte) (sum fingerprint) {
	h.keys = h.keys[:0]
	var keySum uint64
	for key, value := range scan.Members(record) {
		h.text = slices.Grow(h.text[:0], max(len(key.Raw), len(value.Raw)))
		name := xxh3.Hash(key.Text(h.text))
		h.keys, keySum = append(h.keys, name), keySum+name
		var member fingerprint
		switch value.Kind {
		case scan.Null:
			continue
		case scan.String:
			member = xxh3.Hash128Seed(value.Text(h.text), name)
		case scan.Number:
			h.member = value.AppendCanonical(h.member[:0])
			member = xxh3.Hash128Seed(h.member, name)
		default:
			member = xxh3.Hash128Seed(value.Raw, ^name)
		}
		sum.Hi, sum.Lo = sum.Hi+member.Hi, sum.Lo+member.Lo
	}
	if keySum != h.distinctKeys {
		if slices.Sort(h.keys); len(slices.Compact(h.keys)) < len(h.keys) {
			return xxh3.Hash128(record) // The last of repeated keys wins, so here the order matters.
		}
		h.distinctKeys = keySum
	}
	return sum
}
