package wire

import (
	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/arith"
	"github.com/hourgate/hourgate/stats"
)

// AddRow adds to an hour's totals those counts of a row that need no other hour.
func AddRow(t *event.Stats, r stats.Row) {
	t.CountActual += r.CountActual
	t.CountExpected = arith.Sum(t.CountExpected, r.CountExpected)
	t.CountDifferent = arith.Sum(t.CountDifferent, r.CountDifferent)
	t.CountDuplicate += r.CountDuplicate
	t.CountNullSequence += r.CountNullSequence
	t.CountBadRequests += r.CountBadRequests
	t.CountIncomplete += r.CountIncomplete
	t.CountUnique += r.CountUnique
}

// WithoutNumbers adapts a row for a source that has no sequence numbers. It clears the figures that need them,
// since the classic formulas would count every record as both a duplicate and lost.
func WithoutNumbers(r stats.Row) stats.Row {
	return stats.Row{
		Host: r.Host, Process: r.Process, CountActual: r.CountActual, CountUnique: r.CountActual, CountNullSequence: r.CountActual,
		CountBadRequests: r.CountBadRequests, CountIncomplete: r.CountIncomplete, CountUnusable: r.CountIncomplete,
	}
}
