package scan

import (
	"encoding/binary"
	"math/bits"
)

// failed takes the place of an index when the text is not JSON.
const failed = -1

// at is b[i], or past the end a zero, which no rule accepts.
func at(b []byte, i int) byte {
	if uint(i) < uint(len(b)) {
		return b[i]
	}
	return 0
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// stops sets the top bit of the first byte of word that is a quote, a backslash or a control character.
// Later bytes may be marked wrongly, by a borrow.
func stops(word uint64) uint64 {
	const each = 0x0101010101010101
	// Flipping bit 1 moves the quote to 0x20, next to the control characters, so one subtraction finds both.
	quoteOrControl := (word ^ each*0x02) - each*0x21
	backslash := (word ^ each*'\\') - each
	return (quoteOrControl | backslash) &^ word & (each * 0x80)
}

// nextStop returns the index of the first quote, backslash or control character from i on, or len(b).
func nextStop(b []byte, i int) int {
	for ; i+16 <= len(b); i += 16 {
		pair := (*[16]byte)(b[i : i+16])
		first, second := stops(binary.LittleEndian.Uint64(pair[:8])), stops(binary.LittleEndian.Uint64(pair[8:]))
		if first|second != 0 {
			bit := bits.TrailingZeros64(first)
			bit += bits.TrailingZeros64(second) & -(bit >> 6) // Only if first is zero; a branch here is unpredictable.
			return i + bit>>3
		}
	}
	for i < len(b) && b[i] >= ' ' && b[i] != '"' && b[i] != '\\' {
		i++
	}
	return i
}

// skipString returns the index after the string whose opening quote is at i.
func skipString(b []byte, i int) int {
	for i++; ; {
		i = nextStop(b, i)
		if at(b, i) == '"' {
			return i + 1
		}
		if at(b, i) != '\\' {
			return failed
		}
		if escapes[at(b, i+1)] != 0 {
			i += 2
		} else if _, ok := codeUnit(b[i:]); ok {
			i += codeUnitBytes
		} else {
			return failed
		}
	}
}

func skipNumber(b []byte, i int) int {
	if at(b, i) == '-' {
		i++
	}
	if at(b, i) == '0' {
		i++
	} else {
		i = skipDigits(b, i)
	}
	if at(b, i) == '.' {
		i = skipDigits(b, i+1)
	}
	if at(b, i)|0x20 == 'e' {
		if i++; at(b, i) == '+' || at(b, i) == '-' {
			i++
		}
		i = skipDigits(b, i)
	}
	return i
}

// skipDigits returns the index after one or more digits.
func skipDigits(b []byte, i int) int {
	if !isDigit(at(b, i)) {
		return failed
	}
	for isDigit(at(b, i)) {
		i++
	}
	return i
}

func skipWord(b []byte, i int, word string) int {
	if end := i + len(word); end <= len(b) && string(b[i:end]) == word {
		return end
	}
	return failed
}
