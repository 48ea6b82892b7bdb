// Package words formats numbers, times and host names for messages that people read.
package words

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hourgate/hourgate/internal/wire"
)

// Number formats n with a comma between thousands.
func Number(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Count formats a number with its noun, such as "1 record" or "2 records". The plural must end in s.
func Count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Percent formats a percentage with at most two decimals. A value that would round to 0 gets two significant
// digits instead.
func Percent(value float64) string {
	scale := 100.0
	for size := math.Abs(value); size > 0 && size*scale < 10 && scale < 1e8; {
		scale *= 10
	}
	return strconv.FormatFloat(math.Round(value*scale)/scale, 'f', -1, 64) + "%"
}

// Second formats a Unix second as RFC 3339, in UTC.
func Second(second int64) string { return time.Unix(second, 0).UTC().Format(time.RFC3339) }

// Host quotes a name unless it is plain. Names come from records, and may hold anything.
func Host(name string) string {
	if name == "" {
		return "(no name)"
	}
	if quoted := strconv.Quote(name); quoted[1:len(quoted)-1] != name || strings.ContainsAny(name, " ,;") {
		return quoted
	}
	return name
}

// Hosts lists hosts with their counts.
func Hosts(hosts []wire.HostCount) string {
	parts := make([]string, len(hosts))
	for i, h := range hosts {
		parts[i] = Number(h.Count) + " from " + Host(h.Host)
	}
	return strings.Join(parts, ", ")
}

// Some joins the first few of a total number of items, and counts the rest.
func Some(first []string, total int, separator string) string {
	if more := total - len(first); more > 0 {
		first = append(slices.Clip(first), "and "+Number(int64(more))+" more")
	}
	return strings.Join(first, separator)
}
