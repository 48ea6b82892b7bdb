package history

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/arith"
)

// figure is a column that is kept. It has either a count or a percent.
type figure struct {
	column  string
	count   *int64
	percent *float64
}

func figuresOf(s *event.Stats) []figure {
	return []figure{
		{"count_actual", &s.CountActual, nil}, {"count_expected", &s.CountExpected, nil},
		{"count_different", &s.CountDifferent, nil}, {"count_duplicate", &s.CountDuplicate, nil},
		{"count_null_sequence", &s.CountNullSequence, nil}, {"count_bad_requests", &s.CountBadRequests, nil},
		{"count_incomplete", &s.CountIncomplete, nil}, {"count_lost", &s.CountLost, nil},
		{"count_unique", &s.CountUnique, nil}, {"count_missing", &s.CountMissing, nil},
		{"count_restarts", &s.CountRestarts, nil}, {"count_malformed", &s.CountMalformed, nil}, {"hosts", &s.Hosts, nil},
		{"percent_duplicate", nil, &s.PercentDuplicate}, {"percent_lost", nil, &s.PercentLost}, {"percent_missing", nil, &s.PercentMissing},
	}
}

var allFigures = figuresOf(&event.Stats{})

func isFigure(column string) bool {
	return slices.ContainsFunc(allFigures, func(f figure) bool { return f.column == column })
}

func (r row) has(column string) bool { return r.cells[column] != "" }

func figures(r row, numbers notation) (s event.Stats, lossKnown bool, err error) {
	for _, f := range figuresOf(&s) {
		cell := r.cells[f.column]
		switch {
		case cell == "":
		case f.percent != nil:
			*f.percent, err = numbers.percent(cell)
		default:
			// The batch SQL's differences can be below zero.
			if *f.count, err = numbers.count(cell); *f.count < 0 && f.column != "count_different" && f.column != "count_lost" {
				err = fmt.Errorf("%.40q is negative", cell)
			}
		}
		if err != nil {
			return s, false, fmt.Errorf("column %s: %w", f.column, err)
		}
	}
	if !r.has("count_unique") {
		s.CountUnique = s.CountActual - s.CountDuplicate
	} else if !r.has("count_actual") {
		s.CountActual = s.CountUnique + s.CountDuplicate
	}
	if s.CountUnique < 0 {
		return s, false, errors.New("count_duplicate is above count_actual")
	}
	return s, deriveLoss(r, &s), nil
}

// deriveLoss estimates the count of missing records from the classic figures, so that the drift check does not
// use an hour with heavy loss as its baseline.
func deriveLoss(r row, s *event.Stats) (known bool) {
	counted := true
	switch {
	case r.has("count_missing"):
	case r.has("count_lost"):
		s.CountMissing = max(0, s.CountLost)
	case r.has("count_different"):
		s.CountMissing = max(0, s.CountDifferent+s.CountDuplicate)
	case r.has("count_expected"):
		s.CountMissing = max(0, s.CountExpected-s.CountUnique)
	default:
		counted = false
	}
	switch {
	case r.has("percent_missing"):
	case counted:
		s.PercentMissing = arith.Percent(s.CountMissing, s.CountUnique+s.CountMissing)
	case r.has("percent_lost"):
		s.PercentMissing = max(0, s.PercentLost)
	default:
		return false
	}
	return true
}
