package history

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

const sourceColumn = "webrequest_source"

// sourceName matches a plausible name of a source. Rows of other sources are skipped, so without this check a
// row with a damaged cell would be skipped too.
var sourceName = regexp.MustCompile(`^\w+([-.]+\w+)*$`)

// File is one source's figures in a file.
type File struct {
	Hours map[hour.Hour]event.Stats
	Counts
}

// Counts are the rows that were left out, and the hours whose loss the file does not give.
type Counts struct {
	OtherSources int64 `json:"rows_of_other_sources"`
	NoFigures    int64 `json:"rows_with_no_count"`
	UnknownLoss  int64 `json:"unknown_loss"`
}

func isKnown(column string) bool {
	return column == sourceColumn || isFigure(column) || slices.Contains(partColumns, column) || slices.Contains(stampColumns, column)
}

type reader struct {
	File
	source   string
	bySource bool
	other    string // The name of one of the other sources, for use in an error.
	calendar *calendar
	numbers  notation
	lines    map[hour.Hour]int
}

// Read returns at least one hour, or an error with the line and the cause.
func Read(input io.Reader, source string) (*File, error) {
	s, err := openSheet(input)
	if err != nil {
		return nil, err
	}
	r := &reader{source: source, bySource: s.has(sourceColumn), numbers: notation{semicolons: s.separator == ';'}, lines: map[hour.Hour]int{}}
	r.Hours = map[hour.Hour]event.Stats{}
	if r.calendar, err = newCalendar(s); err != nil {
		return nil, atLine(s.headerLine, err)
	}
	// A later row may be the one that shows how the file writes its numbers and dates.
	if err := s.each(r.learn); err != nil {
		return nil, err
	}
	switch err := s.each(r.take); {
	case err != nil:
		return nil, err
	case len(r.Hours) > 0:
		return &r.File, nil
	case r.OtherSources > 0 && r.NoFigures == 0:
		return nil, fmt.Errorf("no row is of source %s; the file has %s of others, such as %.40q", source, words.Count(r.OtherSources, "row"), r.other)
	}
	return nil, fmt.Errorf("no row below the header on line %d has a count", s.headerLine)
}

func (r *reader) learn(row row) error {
	r.calendar.learn(row)
	for column, cell := range row.cells {
		if isFigure(column) {
			r.numbers.learn(cell)
		}
	}
	return nil
}

func (r *reader) take(row row) error {
	if source := row.cells[sourceColumn]; r.bySource && !sourceName.MatchString(source) {
		return fmt.Errorf("column %s: %.40q is not the name of a source", sourceColumn, source)
	} else if r.bySource && !strings.EqualFold(source, r.source) {
		r.OtherSources, r.other = r.OtherSources+1, source
		return nil
	}
	h, err := r.calendar.hour(row, r.numbers)
	if err != nil {
		return err
	}
	if !row.has("count_actual") && !row.has("count_unique") {
		r.NoFigures++
		return nil
	}
	stats, lossKnown, err := figures(row, r.numbers)
	switch before, seen := r.Hours[h]; {
	case err != nil:
		return err
	case seen && before != stats:
		return fmt.Errorf("hour %s is on line %d too, with other figures: keep one row an hour, or add the column %s", h, r.lines[h], sourceColumn)
	case seen:
		return nil
	case len(r.Hours) == wire.MaxHistory:
		return fmt.Errorf("the file has more than %s: export only recent weeks", words.Count(wire.MaxHistory, "hour"))
	case !lossKnown:
		r.UnknownLoss++
	}
	r.Hours[h], r.lines[h] = stats, row.line
	return nil
}
