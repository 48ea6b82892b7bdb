package infer

import (
	"regexp"
	"slices"
	"strings"
)

var (
	wordStart    = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	acronymEnd   = regexp.MustCompile(`([A-Z])([A-Z][a-z]{2})`)
	betweenWords = regexp.MustCompile(`[^a-z0-9]+`)
)

// snakeCase spells RequestCount, request.count and @request-count alike, as request_count.
func snakeCase(path string) string {
	path = acronymEnd.ReplaceAllString(wordStart.ReplaceAllString(path, "${1}_$2"), "${1}_$2")
	return strings.Trim(betweenWords.ReplaceAllString(strings.ToLower(path), "_"), "_")
}

// endsIn reports whether the last words of a path are one of some names.
func endsIn(path string, names ...string) bool {
	name := "_" + snakeCase(path)
	return slices.ContainsFunc(names, func(end string) bool { return strings.HasSuffix(name, "_"+end) })
}

// mentions reports whether a path has one of some words.
func mentions(path string, words ...string) bool {
	return slices.ContainsFunc(strings.Split(snakeCase(path), "_"), func(word string) bool { return slices.Contains(words, word) })
}

// parsedLine matches the objects in which shippers put the keys of a line that they have parsed.
var parsedLine = regexp.MustCompile(`^(json|log_processed|log|message|msg|body|data|payload|attributes|resource|fields|_source)\.`)

// rank is the place of a key's name in a list, or the list's length if it is not there. The whole path
// must match, since request.hostname is not the machine that hostname is.
func rank(path string, names []string) int {
	for _, spelling := range []string{path, parsedLine.ReplaceAllString(path, "")} {
		if i := slices.Index(names, snakeCase(spelling)); i >= 0 {
			return i
		}
	}
	return len(names)
}

// named returns the keys that have one of some names, in the order of the names.
func (s *sample) named(names ...string) []*key {
	keys := slices.DeleteFunc(slices.Clone(s.keys), func(k *key) bool { return rank(k.path, names) == len(names) })
	slices.SortStableFunc(keys, func(a, b *key) int { return rank(a.path, names) - rank(b.path, names) })
	return keys
}

// mostListed is how many keys a comment or an error names.
const mostListed = 12

func listed(keys []*key) string {
	var paths []string
	for _, k := range keys[:min(len(keys), mostListed)] {
		paths = append(paths, quote(k.path))
	}
	if len(keys) > mostListed {
		paths = append(paths, "and more")
	}
	return strings.Join(paths, ", ")
}

func (s *sample) key(path string) *key {
	return s.keys[slices.IndexFunc(s.keys, func(k *key) bool { return k.path == path })]
}
