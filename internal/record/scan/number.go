package scan

import (
	"math"
	"math/bits"
)

// maxExponent is far beyond any number that fits in 64 bits, and keeps an exponent from overflowing.
const maxExponent = 10_000

// decimal is a number as it was written. It is never rounded, as a float would be.
type decimal struct {
	negative        bool
	whole, fraction []byte
	exponent        int
}

// readDecimal reads a JSON number. It also takes a plus sign and leading zeros, which a quoted one may have.
func readDecimal(text []byte) (d decimal, ok bool) {
	r := reader{text: text}
	d.negative = r.sign()
	d.whole = r.digits()
	if r.skip('.') {
		d.fraction = r.digits()
	}
	if r.skip('e') || r.skip('E') {
		negative := r.sign()
		for _, c := range r.digits() {
			d.exponent = min(d.exponent*10+int(c-'0'), maxExponent)
		}
		if negative {
			d.exponent = -d.exponent
		}
	}
	return d, r.complete()
}

// scaled returns the whole part of the number's size times 10^power. Exact says that no digit was cut off.
func (d decimal) scaled(power int) (n uint64, exact, fits bool) {
	kept, written := len(d.whole)+d.exponent+power, len(d.whole)+len(d.fraction)
	exact = true
	for i := 0; i < written || i < kept && n != 0; i++ {
		digit := uint64(max(at(d.whole, i), at(d.fraction, i-len(d.whole)), '0') - '0')
		if i >= kept {
			exact = exact && digit == 0
			continue
		}
		overflow, tens := bits.Mul64(n, 10)
		if n = tens + digit; overflow != 0 || n < tens {
			return 0, false, false
		}
	}
	return n, exact, true
}

// Uint64 reads a whole number that is not negative, bare or quoted. It may be written as 200.0 or 1.2e6.
func (v Value) Uint64() (uint64, bool) {
	if n, ok := v.digits(); ok {
		return n, true
	}
	n, negative, ok := v.wholeNumber()
	if !ok || negative && n != 0 {
		return 0, false
	}
	return n, true
}

// Int64 is Uint64 for a number that may be negative.
func (v Value) Int64() (int64, bool) {
	if n, ok := v.digits(); ok && n <= math.MaxInt64 {
		return int64(n), true
	}
	switch n, negative, ok := v.wholeNumber(); {
	case ok && negative && n <= -math.MinInt64:
		return -int64(n), true
	case ok && n <= math.MaxInt64:
		return int64(n), true
	}
	return 0, false
}

func (v Value) wholeNumber() (size uint64, negative, ok bool) {
	var scratch [32]byte
	d, ok := readDecimal(v.Text(scratch[:]))
	if !ok {
		return 0, false, false
	}
	size, exact, fits := d.scaled(0)
	return size, d.negative, exact && fits
}

// digits reads a number that is written in digits alone, as nearly all are.
func (v Value) digits() (uint64, bool) {
	var scratch [32]byte
	text := v.Text(scratch[:])
	var n uint64
	for _, c := range text {
		digit := uint64(c - '0')
		if digit > 9 || n > math.MaxUint64/10 || n*10 > math.MaxUint64-digit {
			return 0, false
		}
		n = n*10 + digit
	}
	return n, len(text) > 0
}
