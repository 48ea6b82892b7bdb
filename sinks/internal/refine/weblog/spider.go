package weblog

import (
	"bytes"
	_ "embed" // For the list.
	"regexp"
	"slices"
	"unicode/utf8"
)

//go:embed spiders.yaml
var spidersFile string

// Spiders knows robots by how they name themselves.
type Spiders struct {
	contains, begins []string // In lower case.
	address          *regexp.Regexp
}

// NewSpiders adds the beginnings of a site's own robots to the general list.
func NewSpiders(begins []string) *Spiders {
	list := Embedded[struct{ Contains, Begins []string }](spidersFile)
	s := &Spiders{list.Contains, slices.Concat(list.Begins, begins), regexp.MustCompile(`^[^\s\v]+@[^\s\v]+\.[a-z]{2}`)}
	for _, texts := range [][]string{s.contains, s.begins} {
		for i, text := range texts {
			texts[i] = string(lowerASCII([]byte(text)))
		}
	}
	return s
}

// Include tells whether the agent, which ua-parser read as parsed, is a robot's.
func (s *Spiders) Include(agent []byte, parsed Agent) bool {
	if parsed.DeviceFamily == "Spider" || string(agent) == "-" {
		return true
	}
	if Contains(agent, "\n", "\r", "\u0085", "\u2028", "\u2029") {
		return false
	}
	agent = lowerASCII(agent)
	return Contains(agent, s.contains...) ||
		slices.ContainsFunc(s.begins, func(pattern string) bool { return BeginsLike(agent, pattern) }) ||
		Contains(agent, "@") && s.address.Match(agent)
}

// BeginsLike is Begins for a prefix in which ? stands for any one character.
func BeginsLike(text []byte, pattern string) bool {
	for _, want := range pattern {
		got, size := utf8.DecodeRune(text)
		if size == 0 || want != '?' && got != want {
			return false
		}
		text = text[size:]
	}
	return true
}

func lowerASCII(text []byte) []byte {
	text = bytes.Clone(text)
	for i, c := range text {
		if IsLetter(c) {
			text[i] |= 0x20
		}
	}
	return text
}
