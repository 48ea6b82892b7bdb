package layout

import (
	"regexp"
	"strconv"

	"github.com/hourgate/hourgate/internal/hour"
)

// Variables are the ${names} of paths, queries, arguments and properties.
type Variables map[string]string

var variable = regexp.MustCompile(`\$\{\w+\}`)

// HourVariables returns the source and the parts of the hour, unpadded and padded.
func HourVariables(source string, h hour.Hour) Variables {
	t := h.Time()
	return Variables{
		"source": source,
		"year":   strconv.Itoa(t.Year()), "YEAR": t.Format("2006"),
		"month": strconv.Itoa(int(t.Month())), "MONTH": t.Format("01"),
		"day": strconv.Itoa(t.Day()), "DAY": t.Format("02"),
		"hour": strconv.Itoa(t.Hour()), "HOUR": t.Format("15"),
	}
}

// Expand replaces the names it knows, once. Others stay: Hive and Hadoop have ${names} of their own.
func (v Variables) Expand(text string) string {
	return variable.ReplaceAllStringFunc(text, func(match string) string {
		if value, ok := v[match[2:len(match)-1]]; ok {
			return value
		}
		return match
	})
}
