// Package arith adds counts and rounds percentages, in the same way for every published figure.
package arith

import "math"

// MaxCount is where counts of absent numbers stop. One wild number must not overflow a sum, and a
// reader of JSON holds integers up to here exactly.
const MaxCount = 1 << 53

// Sum adds counts, stopping at 2^53.
func Sum(a, b int64) int64 { return min(a+b, MaxCount) }

// Percent is part as a percentage of whole, to 8 decimals; 0 of nothing.
func Percent(part, whole int64) float64 {
	if whole == 0 {
		return 0
	}
	return math.Round(float64(part)/float64(whole)*1e10) / 1e8
}
