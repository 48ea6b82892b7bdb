package query

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"modernc.org/sqlite/vtab"

	"github.com/hourgate/hourgate/internal/hour"
)

// The columns that say where a row is kept. They follow a table's own.
const (
	sourceColumn = iota
	yearColumn
	monthColumn
	dayColumn
	hourColumn
	startColumn
)

// hour_start is hidden so that SELECT * gives what it does in Hive.
const placeColumns = "webrequest_source TEXT, year INTEGER, month INTEGER, day INTEGER, hour INTEGER, hour_start TEXT HIDDEN"

// place is one hour of one source.
type place struct {
	source *source
	hour   hour.Hour
}

func (p place) value(column int) any {
	t := p.hour.Time()
	switch column {
	case sourceColumn:
		return p.source.name
	case yearColumn:
		return int64(t.Year())
	case monthColumn:
		return int64(t.Month())
	case dayColumn:
		return int64(t.Day())
	case hourColumn:
		return int64(t.Hour())
	}
	return t.Format(time.DateTime)
}

// condition compares one of the place columns with a value. SQLite tests every row again, so a
// condition may admit too much, and does whenever in doubt. It must never admit too little.
type condition struct {
	column int
	op     vtab.ConstraintOp
	value  any
}

func (c condition) admits(p place) bool {
	var order int
	text, isText := c.value.(string)
	switch have := p.value(c.column).(type) {
	case int64:
		number, ok := asNumber(c.value)
		if !ok {
			return true
		}
		order = cmp.Compare(float64(have), number)
	case string:
		if !isText || c.column == sourceColumn && c.op != vtab.OpEQ {
			return true
		}
		if c.column == startColumn && asDateTime(text) != text { // The driver does not give the collation.
			return c.compares(compareTimes(have, text)) || c.compares(strings.Compare(have, text))
		}
		if strings.EqualFold(have, strings.TrimRight(text, " ")) { // The driver does not give the collation, so allow for NOCASE and RTRIM.
			return true
		}
		order = strings.Compare(have, text)
	}
	return c.compares(order)
}

func (c condition) compares(order int) bool {
	switch c.op {
	case vtab.OpLT:
		return order < 0
	case vtab.OpLE:
		return order <= 0
	case vtab.OpGT:
		return order > 0
	case vtab.OpGE:
		return order >= 0
	}
	return order == 0
}

func asNumber(value any) (float64, bool) {
	switch v := value.(type) {
	case int64:
		return float64(v), true
	case float64:
		return v, true
	case string: // '${MONTH}'
		n, err := strconv.Atoi(v)
		return float64(n), err == nil
	}
	return 0, false
}

type filter []condition

// admits tests the conditions on the columns up to last, and takes the others to hold.
func (f filter) admits(p place, last int) bool {
	for _, c := range f {
		if c.column <= last && !c.admits(p) {
			return false
		}
	}
	return true
}
