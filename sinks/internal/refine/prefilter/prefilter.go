// Package prefilter tells which of many regular expressions cannot match a text, by the literals
// that each of them needs.
package prefilter

import (
	"regexp/syntax"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Set is a list of patterns. Once they are all added it is safe for concurrent use.
type Set struct {
	needs    []need
	literals []string
	numbers  map[string]int
	// byStart lists the literals by their first two bytes.
	byStart map[[2]byte][]int
}

// Add returns the pattern's number. It refuses what regexp.Compile refuses.
func (s *Set) Add(pattern string) (int, error) {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return 0, err
	}
	s.needs = append(s.needs, s.needOf(re))
	return len(s.needs) - 1, nil
}

func (s *Set) number(literal string) int {
	if s.numbers == nil {
		s.numbers, s.byStart = map[string]int{}, map[[2]byte][]int{}
	}
	n, known := s.numbers[literal]
	if !known {
		n = len(s.literals)
		start := [2]byte{literal[0], literal[1]}
		s.literals, s.numbers[literal], s.byStart[start] = append(s.literals, literal), n, append(s.byStart[start], n)
	}
	return n
}

// Found is what one text holds of a Set's literals.
type Found struct {
	needs []need
	holds []bool
}

// Scan reads the text once for all patterns.
func (s *Set) Scan(text string) Found {
	holds := make([]bool, len(s.literals))
	for rest := strings.Map(fold, text); len(rest) >= minLiteral; rest = rest[1:] {
		for _, n := range s.byStart[[2]byte{rest[0], rest[1]}] {
			if strings.HasPrefix(rest, s.literals[n]) {
				holds[n] = true
			}
		}
	}
	return Found{s.needs, holds}
}

// MayMatch is false only if the pattern of that number does not match the text.
func (f Found) MayMatch(pattern int) bool { return f.needs[pattern].met(f.holds) }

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
