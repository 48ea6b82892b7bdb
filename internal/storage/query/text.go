package query

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/storage/layout"
)

// token splits SQL just finely enough to tell comments and quoted text from the rest.
var token = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/|/\*|'[^']*'|"[^"]*"|` + "`[^`]*`" + `|\[[^\]]*\]|\$\{[^}\s]*\}?|\w+|.`)

var leftOver = regexp.MustCompile(`\$\{[^}\s']*\}?`)

// SQLite divides whole numbers without a fraction, so count_missing / count_actual > 0.02 would never
// hold. This makes it divide as Hive does, with the same precedence.
const realDivision = "*1.0/"

// statement returns the one SELECT in a text, with its variables filled in. The driver would run
// several statements and show only the last, and would take none for a result with no rows.
func statement(text string, variables layout.Variables) (string, error) {
	if len(text) > config.MaxQuerySize {
		return "", fmt.Errorf("the query is longer than %s", config.Bytes(config.MaxQuerySize))
	}
	if strings.ContainsRune(text, 0) {
		return "", errors.New("the query has a NUL character")
	}
	quoted := layout.Variables{}
	for name, value := range variables {
		quoted[name] = strings.ReplaceAll(value, "'", "''")
	}
	var sql strings.Builder
	ended, respell := false, strings.Contains(strings.ToLower(text), "hour_start") && !reshapes.MatchString(text)
	for _, t := range token.FindAllString(quoted.Expand(strings.TrimPrefix(text, "\ufeff")), -1) {
		switch {
		case t == "/*":
			return "", errors.New("a /* comment is not closed")
		case strings.TrimSpace(t) == "" || strings.HasPrefix(t, "--") || strings.HasPrefix(t, "/*"):
			if sql.Len() > 0 {
				sql.WriteByte(' ')
			}
		case t == ";":
			ended = sql.Len() > 0
		case ended:
			return "", errors.New("there is more than one statement; give one SELECT")
		case sql.Len() == 0 && !strings.EqualFold(t, "SELECT") && !strings.EqualFold(t, "WITH"):
			return "", fmt.Errorf("%w; this begins with %.40q", errNotSelect, t)
		case strings.Contains(t, "${"):
			return "", fmt.Errorf("%.40s has no value; the variables are: %s", leftOver.FindString(t), names(variables))
		case t == "/":
			sql.WriteString(realDivision)
		default:
			sql.WriteString(comparableTime(t, sql.String(), respell))
		}
	}
	if sql.Len() == 0 {
		return "", errors.New("the query is empty")
	}
	return sql.String(), nil
}

func names(variables layout.Variables) string {
	if len(variables) == 0 {
		return "none without --source and --hour"
	}
	return strings.Join(slices.Sorted(maps.Keys(variables)), ", ")
}
