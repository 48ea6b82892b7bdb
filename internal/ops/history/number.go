package history

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// maxCount is the largest that a float64, and so a reader of JSON, holds exactly.
const maxCount = 1 << 53

var (
	withPoint = regexp.MustCompile(`^[-+]?(\d+|[1-9]\d{0,2}(,\d\d)*(,\d{3})+|[1-9]\d{0,2}( \d{3})+)?(\.\d+)?([eE][-+]?\d{1,3})?$`)
	spacing   = strings.NewReplacer("'", " ", "’", " ", "−", "-")
	swapMarks = strings.NewReplacer(",", ".", ".", ",")
	ungroup   = strings.NewReplacer(",", "", " ", "")
)

// reading is a number's value under one decimal mark.
type reading struct {
	value float64
	valid bool
}

// readings parses a number both ways: with a decimal point, and with a decimal comma.
func readings(text string) (point, comma reading) {
	read := func(text string) reading {
		value, err := strconv.ParseFloat(ungroup.Replace(text), 64)
		return reading{value, err == nil && withPoint.MatchString(text)}
	}
	text = spacing.Replace(text)
	return read(text), read(swapMarks.Replace(text))
}

// notation is what a file's numbers show of its decimal mark.
type notation struct {
	point, comma bool
	// semicolons says that cells are separated by semicolons, as is usual in locales with a decimal comma.
	semicolons bool
}

func (n *notation) learn(text string) {
	point, comma := readings(withoutPercent(text))
	n.point = n.point || point.valid && !comma.valid
	n.comma = n.comma || comma.valid && !point.valid
}

func withoutPercent(text string) string { return strings.TrimSpace(strings.TrimSuffix(text, "%")) }

// number parses a number. One such as 1.234 or 1,234 is ambiguous, and is read with the decimal mark that the
// file's other numbers show. If they show none, it is accepted only as a program or an English spreadsheet
// would write it: a comma for thousands in a count, or a decimal point in a percentage.
func (n notation) number(text string, usualMark string) (float64, error) {
	point, comma := readings(text)
	switch {
	case !point.valid && !comma.valid:
		return 0, fmt.Errorf("%.40q is not a number", text)
	case !point.valid:
		return comma.value, nil
	case !comma.valid || point.value == comma.value || n.point && !n.comma:
		return point.value, nil
	case n.comma && !n.point:
		return comma.value, nil
	case !n.comma && !n.semicolons && strings.Contains(text, usualMark):
		return point.value, nil
	}
	return 0, fmt.Errorf("%.40q is ambiguous: it may be %v or %v; save the numbers without thousands separators, and percentages with 4 decimals",
		text, point.value, comma.value)
}

func (n notation) percent(text string) (float64, error) { return n.number(withoutPercent(text), ".") }

func (n notation) count(text string) (int64, error) {
	value, err := n.number(text, ",")
	switch {
	case err != nil:
		return 0, err
	case value != math.Trunc(value):
		return 0, fmt.Errorf("%.40q is not a whole number", text)
	case math.Abs(value) > maxCount:
		return 0, fmt.Errorf("%.40q is beyond 2^53", text)
	case isRounded(text, value):
		return 0, fmt.Errorf("%.40q has lost digits: format the column as a plain number, and save it again", text)
	}
	return int64(value), nil
}

// isRounded detects a number that a spreadsheet has rounded, such as 1.23E+08. Hive's exponents have no plus
// sign and lose no digits, so they are not mistaken for it.
func isRounded(text string, value float64) bool {
	mantissa, _, scientific := strings.Cut(strings.ToUpper(text), "E+")
	digits := len(strings.TrimLeft(strings.NewReplacer(".", "", ",", "").Replace(mantissa), "+-"))
	return scientific && math.Abs(value) >= math.Pow10(digits)
}
