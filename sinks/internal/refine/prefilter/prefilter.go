// Package prefilter tells which of many regular expressions cannot match a text, by the literals
// that each of them needs.
package prefilter

import (
	"math"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Set is a list of patterns. Once they are all added it is safe for concurrent use.
type Set struct {
	needs    []need
	literals []string
	numbers  map[string]int
	// byStart lists the literals by the startOf each.
	byStart [starts][]int
	// wakes lists for each literal the patterns that it is a key of. No pattern matches a text that
	// holds none of its keys, unless it is keyless.
	wakes   [][]int
	keyless []int
}

const starts = 1 << 12

// startOf hashes the first two bytes.
func startOf(text string) int { return (int(text[0])<<6 ^ int(text[1])) % starts }

// Add returns the pattern's number. It refuses what regexp.Compile refuses.
func (s *Set) Add(pattern string) (int, error) {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0, err
	}
	number, n := len(s.needs), s.needOf(re)
	s.needs = append(s.needs, n)
	keys := s.keysOf(&n)
	for _, key := range keys {
		s.wakes[key] = append(s.wakes[key], number)
	}
	if keys == nil {
		s.keyless = append(s.keyless, number)
	}
	return number, nil
}

// keysOf returns literals of which a text that meets n holds at least one, or nil if there are none
// such. Where it has a choice it takes long ones, which are rare.
func (s *Set) keysOf(n *need) []int {
	keys, best := slices.Clone(n.literals), 0
	for i := range n.parts {
		own := s.keysOf(&n.parts[i])
		switch {
		case n.either && own == nil:
			return nil
		case n.either:
			keys = append(keys, own...)
		case own != nil && s.shortest(own) > best:
			keys, best = own, s.shortest(own)
		}
	}
	return keys
}

func (s *Set) shortest(literals []int) int {
	length := math.MaxInt
	for _, n := range literals {
		length = min(length, len(s.literals[n]))
	}
	return length
}

func (s *Set) number(literal string) int {
	if s.numbers == nil {
		s.numbers = map[string]int{}
	}
	n, known := s.numbers[literal]
	if !known {
		n = len(s.literals)
		s.literals, s.wakes, s.numbers[literal] = append(s.literals, literal), append(s.wakes, nil), n
		s.byStart[startOf(literal)] = append(s.byStart[startOf(literal)], n)
	}
	return n
}

// Found is what one text holds of a Set's literals, and the patterns that those wake.
type Found struct {
	needs        []need
	holds, awake bitSet
}

// Scan reads the text once for all patterns.
func (s *Set) Scan(text string) *Found {
	f := &Found{s.needs, newBitSet(len(s.literals)), newBitSet(len(s.needs))}
	f.awake.add(s.keyless...)
	for rest := strings.Map(fold, text); len(rest) >= minLiteral; rest = rest[1:] {
		for _, n := range s.byStart[startOf(rest)] {
			// The last byte rules most out, and is far cheaper to compare than the whole.
			literal := s.literals[n]
			if last := len(literal) - 1; last < len(rest) && rest[last] == literal[last] && strings.HasPrefix(rest, literal) {
				f.holds.add(n)
				f.awake.add(s.wakes[n]...)
			}
		}
	}
	return f
}

// MayMatch is false only if the pattern of that number does not match the text.
func (f *Found) MayMatch(pattern int) bool {
	return f.awake.has(pattern) && f.needs[pattern].met(f.holds)
}

type bitSet []uint64

func newBitSet(size int) bitSet { return make(bitSet, size/64+1) }

func (b bitSet) has(n int) bool { return b[n>>6]>>(n&63)&1 != 0 }

func (b bitSet) add(numbers ...int) {
	for _, n := range numbers {
		b[n>>6] |= 1 << (n & 63)
	}
}

// fold gives one rune for all that (?i) takes as equal. That includes the Kelvin sign with k.
func fold(r rune) rune {
	if r < utf8.RuneSelf {
		return unicode.ToUpper(r)
	}
	least := r
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		least = min(least, other)
	}
	return least
}
