package query

import (
	"regexp"
	"strings"

	"github.com/hourgate/hourgate/internal/hour"
)

// hour_start is text. Compared letter by letter, it would match no hour that is written as hourgate writes it
// elsewhere, and no rows reads as no loss. SQLite drops the collation of a hidden column, so the query's own
// literals are respelled or given one.
const (
	timeCollation = "as_time"
	asTime        = " COLLATE " + timeCollation
)

// inHourList matches a query up to an item of hour_start IN (…), which always compares by the column's collation.
var inHourList = regexp.MustCompile(`(?i)hour_start\W? *(NOT +)?IN *\([^()]*$`)

// reshapes matches a query that may spell times in a way of its own.
var reshapes = regexp.MustCompile(`(?i)strftime|replace|\|\|`)

// comparableTime returns a token so that, if it is a time in quotes, it compares rightly with hour_start. With respell
// it is spelled as hour_start is, which also holds through a WITH clause, and for SQLite's date functions.
func comparableTime(token, before string, respell bool) string {
	text, quoted := strings.CutPrefix(token, "'")
	if text = strings.TrimSuffix(text, "'"); !quoted || asDateTime(text) == text {
		return token
	} else if respell || inHourList.MatchString(before[max(0, strings.LastIndex(before, "(")-64):]) {
		return "'" + asDateTime(text) + "'"
	}
	return token + asTime
}

func compareTimes(a, b string) int { return strings.Compare(asDateTime(a), asDateTime(b)) }

// asDateTime spells a time as hour_start is spelled, and leaves other text alone.
func asDateTime(text string) string {
	const layout = "2006-01-02 15:04:05.999999999"
	if len(text) == len("2006-01-02 15:04:05") && text[10] == ' ' {
		return text
	}
	if t, err := hour.ParseTime(text); err == nil {
		return t.Format(layout)
	}
	return text
}
