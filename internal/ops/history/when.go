package history

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hourgate/hourgate/internal/hour"
)

var (
	partColumns = []string{"year", "month", "day", "hour"}
	// stampColumns may hold a date, with or without its time.
	stampColumns = []string{"dt", "ts", "timestamp", "datetime", "date_time", "hour_start", "date", "day", "time", "hour"}

	numericDate = regexp.MustCompile(`^(\d{1,2})([-/.])(\d{1,2})[-/.](\d{4}|\d\d)\b`)
	unixTime    = regexp.MustCompile(`^\d{10}(000)?$`)
	hourOfDay   = regexp.MustCompile(`^\d\d?$`)
	layouts     = allLayouts()
)

func allLayouts() (all []string) {
	for _, date := range []string{"2006-1-2T", "2006-1-2 ", "2006/1/2 ", "2006.1.2 ", "2 Jan 2006 ", "2-Jan-2006 ", "2-Jan-06 ", "Jan 2 2006 ", "2 January 2006 ", "January 2 2006 "} {
		for _, clock := range []string{"15:04:05", "15:04", "15", "3:04:05 PM", "3:04 PM", "3 PM"} {
			for _, zone := range []string{"", "Z07:00", " Z07:00", "Z0700", " Z0700", "Z07", " UTC", " GMT"} {
				all = append(all, date+clock+zone)
			}
		}
	}
	return all
}

// calendar finds a row's hour.
type calendar struct {
	// columns are year, month, day and hour; or a date and an hour; or one timestamp.
	columns []string
	// dayFirst and monthFirst are what the file's dates show of their order.
	dayFirst, monthFirst bool
	lastLayout           string
}

func newCalendar(s *sheet) (*calendar, error) {
	if !slices.ContainsFunc(partColumns, func(name string) bool { return !s.has(name) }) {
		return &calendar{columns: partColumns}, nil
	}
	found := slices.DeleteFunc(slices.Clone(stampColumns), func(name string) bool { return !s.has(name) })
	switch {
	case len(found) == 0 || s.has("month") && s.has("day") || s.has("year") && (s.has("month") || s.has("day")):
		return nil, errors.New("the header needs the columns year, month, day and hour, or one named dt, ts, timestamp or hour")
	case len(found) == 1, len(found) == 2 && (found[1] == "hour" || found[1] == "time"):
		return &calendar{columns: found}, nil
	}
	return nil, fmt.Errorf("the hour could be in any of the columns %s: keep one", strings.Join(found, ", "))
}

func (c *calendar) learn(r row) {
	if m := numericDate.FindStringSubmatch(r.cells[c.columns[0]]); m != nil {
		first, _ := strconv.Atoi(m[1])
		second, _ := strconv.Atoi(m[3])
		c.dayFirst, c.monthFirst = c.dayFirst || first > 12 || m[2] == ".", c.monthFirst || second > 12
	}
}

func (c *calendar) hour(r row, numbers notation) (hour.Hour, error) {
	var cells []string
	for _, name := range c.columns {
		if r.cells[name] == "" {
			return 0, fmt.Errorf("column %s is empty", name)
		}
		cells = append(cells, r.cells[name])
	}
	var t time.Time
	var err error
	switch text := strings.Join(cells, " "); {
	case len(cells) == len(partColumns):
		t, err = fromParts(cells, numbers)
	case len(cells) == 2 && hourOfDay.MatchString(cells[1]) && strings.Contains(cells[0], ":"):
		if t, err = c.parse(cells[0]); err == nil && fmt.Sprintf("%02s", cells[1]) != t.Format("15") {
			err = fmt.Errorf("%.40q and hour %s disagree", cells[0], cells[1])
		}
	default:
		t, err = c.parse(text)
	}
	switch h := hour.Of(t); {
	case err != nil:
		return 0, err
	case !t.Equal(h.Time()):
		return 0, fmt.Errorf("%s is not the start of an hour in UTC", t.UTC().Format(time.RFC3339Nano))
	case t.Year() < 1990 || t.After(time.Now()):
		return 0, fmt.Errorf("hour %s is not between 1990 and now", h)
	default:
		return h, nil
	}
}

func fromParts(cells []string, numbers notation) (time.Time, error) {
	var parts [4]int64
	for i, cell := range cells {
		var err error
		if parts[i], err = numbers.count(cell); err != nil {
			return time.Time{}, fmt.Errorf("column %s: %w", partColumns[i], err)
		}
	}
	t, err := time.Parse("2006 1 2 15", fmt.Sprint(parts[0], parts[1], parts[2], parts[3]))
	if err != nil {
		return t, fmt.Errorf("there is no year %d, month %d, day %d, hour %d", parts[0], parts[1], parts[2], parts[3])
	}
	return t, nil
}

func (c *calendar) parse(cell string) (time.Time, error) {
	if unixTime.MatchString(cell) {
		second, err := strconv.ParseInt(cell[:10], 10, 64)
		return time.Unix(second, 0).UTC(), err
	}
	text := strings.Join(strings.Fields(strings.ToUpper(strings.ReplaceAll(cell, ", ", " "))), " ")
	if m := numericDate.FindStringSubmatch(text); m != nil {
		day, month, year := m[1], m[3], m[4]
		if c.dayFirst == c.monthFirst {
			return time.Time{}, fmt.Errorf("%.40q is ambiguous: the file does not show whether day or month comes first; write dates as 2026-03-01 14:00", cell)
		} else if c.monthFirst {
			day, month = month, day
		}
		if len(year) == 2 {
			year = "20" + year
		}
		text = year + "-" + month + "-" + day + text[len(m[0]):]
	}
	if t, err := time.Parse(c.lastLayout, text); err == nil {
		return t, nil
	}
	for _, c.lastLayout = range layouts {
		if t, err := time.Parse(c.lastLayout, text); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%.40q is not a date with an hour, such as 2026-03-01 14:00", cell)
}
