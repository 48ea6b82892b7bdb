package prefilter

import (
	"regexp/syntax"
	"slices"
	"strings"
)

const (
	minLiteral   = 2  // In bytes. Nearly every text holds a shorter one.
	maxClass     = 4  // A larger class of characters is not spelled out.
	maxSpellings = 32 // Where neighbours have more between them, a new literal begins.
)

// need is a condition that every match of an expression meets. The zero need is always met.
type need struct {
	// either asks for one of the literals or one of the parts. Otherwise all parts are needed.
	either   bool
	literals []int
	parts    []need
}

func (n *need) met(holds bitSet) bool {
	for _, literal := range n.literals {
		if holds.has(literal) {
			return true
		}
	}
	for i := range n.parts {
		if n.parts[i].met(holds) == n.either {
			return n.either
		}
	}
	return !n.either
}

func (s *Set) needOf(re *syntax.Regexp) need {
	if texts := spellings(re); texts != nil {
		return s.oneOf(texts)
	}
	switch {
	case re.Op == syntax.OpCapture, re.Op == syntax.OpPlus, re.Op == syntax.OpRepeat && re.Min > 0:
		return s.needOf(re.Sub[0])
	case re.Op == syntax.OpConcat:
		return s.needOfSequence([]string{""}, re.Sub)
	case re.Op == syntax.OpAlternate:
		return s.needOfBranches([]string{""}, re.Sub)
	default:
		return need{}
	}
}

// needOfSequence joins neighbours into the longest literals that it can. One of run comes before them.
func (s *Set) needOfSequence(run []string, sequence []*syntax.Regexp) need {
	var n need
	require := func(part need) {
		if part.either || len(part.parts) > 0 {
			n.parts = append(n.parts, part)
		}
	}
	for _, sub := range sequence {
		texts := spellings(sub)
		if longer := product(run, texts); longer != nil {
			run = longer
			continue
		}
		switch {
		case texts != nil:
			require(s.oneOf(run))
			run = texts
		case sub.Op == syntax.OpAlternate:
			// The parser takes a common beginning out of alternatives, which leaves both halves too short.
			require(s.needOfBranches(run, sub.Sub))
			run = []string{""}
		default:
			require(s.oneOf(run))
			require(s.needOf(sub))
			run = []string{""}
		}
	}
	require(s.oneOf(run))
	if len(n.parts) == 1 {
		return n.parts[0]
	}
	return n
}

// needOfBranches is the need of one of the texts before, followed by one of the branches.
func (s *Set) needOfBranches(before []string, branches []*syntax.Regexp) need {
	n := need{either: true}
	for _, branch := range branches {
		sequence := []*syntax.Regexp{branch}
		if branch.Op == syntax.OpConcat {
			sequence = branch.Sub
		}
		if part := s.needOfSequence(before, sequence); part.either {
			n.literals, n.parts = append(n.literals, part.literals...), append(n.parts, part.parts...)
		} else {
			n.parts = append(n.parts, part)
		}
	}
	return n
}

func (s *Set) oneOf(texts []string) need {
	if slices.ContainsFunc(texts, func(text string) bool { return len(text) < minLiteral }) {
		return need{}
	}
	n := need{either: true}
	for _, text := range texts {
		n.literals = append(n.literals, s.number(text))
	}
	return n
}

// spellings lists, folded, every text that re matches. It is nil if they are too many.
func spellings(re *syntax.Regexp) (texts []string) {
	switch re.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginText, syntax.OpEndText, syntax.OpWordBoundary:
		return []string{""}
	case syntax.OpLiteral:
		return []string{strings.Map(fold, string(re.Rune))}
	case syntax.OpCapture:
		return spellings(re.Sub[0])
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(re.Rune, 2) {
			for r := bounds[0]; r <= bounds[1]; r++ {
				if text := string(fold(r)); !slices.Contains(texts, text) {
					texts = append(texts, text)
				}
				if len(texts) > maxClass {
					return nil
				}
			}
		}
	case syntax.OpConcat:
		texts = []string{""}
		for _, sub := range re.Sub {
			if texts = product(texts, spellings(sub)); texts == nil {
				return nil
			}
		}
	case syntax.OpAlternate, syntax.OpQuest:
		if re.Op == syntax.OpQuest {
			texts = []string{""}
		}
		for _, sub := range re.Sub {
			more := spellings(sub)
			if texts = append(texts, more...); more == nil || len(texts) > maxSpellings {
				return nil
			}
		}
	}
	return texts
}

// product is nil if either list is, or if it would be too long.
func product(heads, tails []string) (texts []string) {
	if len(heads)*len(tails) > maxSpellings {
		return nil
	}
	for _, head := range heads {
		for _, tail := range tails {
			texts = append(texts, head+tail)
		}
	}
	return texts
}
