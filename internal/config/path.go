package config

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const maxPathLength = 512

// timeVariables gives each variable's shape: the pattern of digits that it expands to.
var timeVariables = map[string]string{
	"${YEAR}": "****", "${MONTH}": "**", "${DAY}": "**", "${HOUR}": "**",
	"${year}": "****", "${month}": "*?", "${day}": "*?", "${hour}": "*?",
}

var (
	anyVariable = regexp.MustCompile(`\$\{[^}]*\}`)
	// In ${month}${day}, 1 and 11 read the same as 11 and 1.
	runTogether = regexp.MustCompile(`\$\{(month|day|hour)\}(\d|\$\{[^}]*\})*\$\{(month|day|hour)\}`)
)

// path checks that every hour of every source gets a folder of its own.
func (v *validator) path(at key, s *Source, others []Source) {
	v.ownFolder(at, EveryHour, s.ownPath(), s.Path, "_hourgate", "quarantine", "stats", "refined")
	for i := 0; i < len(others) && v.first == nil; i++ {
		v.require(!overlap(s.ownPath(), others[i].ownPath()), at, "could share a folder with source %s, or nest with it; begin it with ${source}/", others[i].Name)
	}
}

// ownFolder checks that a source's pattern gives every hour, or every day, a folder of its own.
// Reserved are the root's folders that it must stay out of.
func (v *validator) ownFolder(at key, every, path, written string, reserved ...string) {
	v.require(len(path) <= maxPathLength, at, "is longer than %d bytes", maxPathLength)
	v.require(fs.ValidPath(path), at, "must be relative to storage.root, with no .. or empty part, not %.80q", written)
	for _, variable := range anyVariable.FindAllString(path, -1) {
		v.require(timeVariables[variable] != "", at,
			"cannot use %.80q; it takes ${source}, ${YEAR}, ${MONTH}, ${DAY}, ${HOUR}, and the last four in lower case", variable)
	}
	v.require(!strings.ContainsAny(anyVariable.ReplaceAllString(path, ""), `$:\*?[]{},`) && !strings.ContainsFunc(path, unicode.IsControl),
		at, `must have no control character and, outside ${...}, none of $ : \ * ? [ ] { } or a comma`)
	top, _, _ := strings.Cut(strings.ToLower(path), "/")
	v.require(!slices.Contains(reserved, top), at, "cannot be under %s/, which hourgate uses itself", top)
	for _, part := range []string{"${YEAR}", "${MONTH}", "${DAY}", "${HOUR}"} {
		v.require(strings.Contains(strings.ToUpper(path), part) || every == EveryDay && part == "${HOUR}", at, "lacks %s, so two %ss would share a folder", part, every)
	}
	v.require(!runTogether.MatchString(path), at, "runs unpadded numbers together, so two hours would share a folder; use ${MONTH}, ${DAY} and ${HOUR}")
}

func (s *Source) ownPath() string {
	return strings.TrimSuffix(strings.ReplaceAll(s.Path, "${source}", s.Name), "/")
}

// overlap reports whether an hour's folder by one pattern can be, or hold, one by the other.
func overlap(a, b string) bool {
	as, bs := strings.Split(strings.ToLower(shape(a)), "/"), strings.Split(strings.ToLower(shape(b)), "/")
	for i := range min(len(as), len(bs)) {
		if !canMatch(as[i], bs[i]) {
			return false
		}
	}
	return true
}

// In a shape these stand for one digit, and for a digit or nothing. No valid path holds either.
const digit, optionalDigit = '*', '?'

func shape(path string) string {
	return anyVariable.ReplaceAllStringFunc(path, func(variable string) string { return timeVariables[variable] })
}

// canMatch reports whether some name fits both shapes.
func canMatch(a, b string) bool {
	// fits[j] says that what has been read of a can be the same text as b[:j].
	var before []bool
	for i := 0; i <= len(a); i++ {
		fits := make([]bool, len(b)+1)
		for j := range fits {
			fits[j] = i == 0 && j == 0 ||
				i > 0 && a[i-1] == optionalDigit && before[j] ||
				j > 0 && b[j-1] == optionalDigit && fits[j-1] ||
				i > 0 && j > 0 && before[j-1] && (a[i-1] == b[j-1] || stands(a[i-1], b[j-1]) || stands(b[j-1], a[i-1]))
		}
		before = fits
	}
	return before[len(b)]
}

func stands(wildcard, c byte) bool {
	return (wildcard == digit || wildcard == optionalDigit) && (c == digit || c == optionalDigit || '0' <= c && c <= '9')
}

// Overlap reports whether a source's folder by one pattern can be, or hold, or lie in, its folder by another.
func Overlap(source, a, b string) bool {
	return overlap((&Source{Name: source, Path: a}).ownPath(), (&Source{Name: source, Path: b}).ownPath())
}
