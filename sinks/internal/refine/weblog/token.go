package weblog

import (
	"bytes"
	"fmt"
	"strings"
)

// token is one way to know a named referer. referers.yaml explains the notation.
type token struct {
	literal string
	// allows judges what follows the literal, up to the end of the referer.
	allows  func(rest []byte) bool
	referer *Referer
}

func newToken(text string, referer *Referer) token {
	literal, mark, _ := strings.Cut(text, "<")
	t := token{literal: literal, referer: referer}
	switch mark, after, _ := strings.Cut(mark, ">"); mark {
	case "":
		t.allows = func([]byte) bool { return true }
	case "any":
		pattern := "?" + after
		t.allows = func(rest []byte) bool { return BeginsLike(rest, pattern) }
	case "cc":
		t.allows = isCountryEnding
	case "end":
		t.allows = func(rest []byte) bool {
			return len(rest) == 0 || !IsLetter(rest[0]) && !IsDigit(rest[0]) && rest[0] != '.'
		}
	case "searched":
		t.allows = func(rest []byte) bool {
			_, query, _ := cut(rest, '?')
			return Contains(query, "prev=search", "client=srp")
		}
	case "search":
		t.allows = speaksOfSearch
	default:
		panic(fmt.Sprintf("the token %q has an unknown mark", text))
	}
	return t
}

func isCountryEnding(rest []byte) bool {
	first, second := Leading(rest, IsLetter), 0
	if rest = rest[first:]; Begins(rest, ".") {
		second = Leading(rest[1:], IsLetter)
		rest = rest[1+second:]
	}
	return 2 <= first && first <= 3 && second <= 3 && (len(rest) == 0 || rest[0] == '/')
}

func speaksOfSearch(address []byte) bool {
	site := address[:Leading(address, func(c byte) bool { return c != '/' && c != '?' })]
	for i, c := range site {
		if c != 's' || !Begins(site[i:], "search", "suche") {
			continue
		}
		after := func(text string) bool { return bytes.HasSuffix(site[:i], []byte(text)) }
		if !after("re") || after(".pre") || after(".secure") {
			return true
		}
	}
	return false
}
