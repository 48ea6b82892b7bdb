package query

import (
	"strings"

	"github.com/hourgate/hourgate/internal/hour"
)

// timeCollation is that of hour_start, which is text. Compared letter by letter, it would match no hour that is
// written as hourgate writes it elsewhere, and no rows reads as no loss.
const timeCollation = "as_time"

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
