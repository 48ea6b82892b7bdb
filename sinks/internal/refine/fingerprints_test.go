package refine

import (
	"math/rand/v2"
	"testing"
)

func TestAFingerprintSetAgreesWithAMap(t *testing.T) {
	for _, expected := range []int64{0, 1000, 100_000} {
		random := rand.New(rand.NewPCG(1, 2))
		set, model, lows := newFingerprintSet(expected), map[fingerprint]bool{}, map[uint64]bool{}
		for range 50_000 {
			// Few values of each half give repeats, halves that agree, and zero.
			f := fingerprint{Hi: random.Uint64N(4) << 55, Lo: random.Uint64N(2000) * 0x9e3779b97f4a7c15}
			// Zero is kept apart, so a Lo of zero may go unnoticed.
			if again, sameLow := set.add(f); again != model[f] || f.Lo != 0 && sameLow != (lows[f.Lo] && !again) {
				t.Fatalf("expecting %d: add(%x) = %t, %t", expected, f, again, sameLow)
			}
			model[f], lows[f.Lo] = true, true
		}
		if !model[fingerprint{}] {
			t.Error("zero was never tried")
		}
	}
}
