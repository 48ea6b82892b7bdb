package scan

import (
	"bytes"
	"strconv"
)

// AppendCanonical appends a bare number in a spelling that only equal numbers share. A whole number of
// 64 bits is its digits. Any other is its significant digits and an exponent, as in 25e-2.
func (v Value) AppendCanonical(to []byte) []byte {
	if n, ok := v.Int64(); ok {
		return strconv.AppendInt(to, n, 10)
	} else if n, ok := v.Uint64(); ok {
		return strconv.AppendUint(to, n, 10)
	}
	d, ok := readDecimal(v.Raw)
	if !ok || max(d.exponent, -d.exponent) == maxExponent {
		return append(append(to, '~'), v.Raw...)
	}
	if d.negative {
		to = append(to, '-')
	}
	start := len(to)
	to = append(append(to, d.whole...), d.fraction...)
	digits := bytes.TrimRight(to[start:], "0")
	exponent := d.exponent + len(d.whole) - len(digits)
	to = append(append(to[:start], bytes.TrimLeft(digits, "0")...), 'e')
	return strconv.AppendInt(to, int64(exponent), 10)
}
