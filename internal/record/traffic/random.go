package traffic

import "math/bits"

// random is SplitMix64. Seeding it costs next to nothing, so each request has its own, and its content
// does not depend on the faults or on the order of delivery.
type random uint64

// purpose is mixed into the seed, so that each use of randomness has an independent sequence.
type purpose uint64

const (
	forHost purpose = iota
	forFaults
	forContent
	forVocabulary
)

func newRandom(seed uint64, p purpose, index int64) random {
	r := random(seed)
	r = random(r.next() + uint64(index)<<2 + uint64(p))
	return random(r.next())
}

func (r *random) next() uint64 {
	*r += 0x9e3779b97f4a7c15
	z := uint64(*r)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func (r *random) below(n int) int {
	high, _ := bits.Mul64(r.next(), uint64(n))
	return int(high)
}

// percent is uniform in [0, 100).
func (r *random) percent() float64 { return float64(r.next()>>11) * (100.0 / (1 << 53)) }

// skewed favours low numbers as popularity does: a tenth of [0, n) takes over half of the draws.
func (r *random) skewed(n int) int {
	u := r.next() >> 32
	u = u * u >> 32
	u = u * u >> 32
	return int(u * uint64(n) >> 32)
}

func anyOf[T any](r *random, list []T) T   { return list[r.below(len(list))] }
func popular[T any](r *random, list []T) T { return list[r.skewed(len(list))] }
