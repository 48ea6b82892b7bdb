package stats

import (
	"slices"

	"github.com/hourgate/hourgate/internal/arith"
)

// Row is the figures of one host and process id in one hour.
type Row struct {
	// Host and Process are empty where the records had none.
	Host, Process string
	// Numbered is false if no row had a number. The figures that SQL derives from MIN and MAX are
	// then NULL: SequenceMin, SequenceMax, CountExpected, CountDifferent and PercentDifferent.
	Numbered bool

	// These are the classic figures: the results of the traditional batch query over the hour's raw files,
	// which compares the row count with MAX(sequence) - MIN(sequence) + 1.
	SequenceMin, SequenceMax                   uint64
	CountActual, CountExpected, CountDifferent int64
	CountDuplicate, CountNullSequence          int64
	CountBadRequests, CountIncomplete          int64
	PercentDifferent                           float64

	// CountUnique is the row count without true duplicates, which are rows that repeat a number within a
	// minute.
	CountUnique int64
	// CountMissing is the hour's share of the gaps. PercentMissing is that as a percentage of CountUnique plus
	// CountMissing.
	CountMissing   int64
	PercentMissing float64
	CountRestarts  int64
	// CountUnusable is the rows that lack a time, a number or both.
	CountUnusable int64
	// CountElsewhere is the rows whose numbers belong in this hour, but which had no usable time and
	// landed in another.
	CountElsewhere int64 `json:"-"`
	// TooManyRuns is set if the numbers split into more than 1,000 runs. Gaps and restarts are then not
	// counted.
	TooManyRuns bool `json:"-"`
}

// width counts the numbers from first to last inclusive, up to arith.MaxCount.
func width(first, last uint64) int64 { return int64(min(last-first, arith.MaxCount-1)) + 1 }

// Measure returns a host's rows for the hour that begins at the Unix second start, and passes each
// of the host's gaps, in whatever hour, to visit.
//
// own holds the hour's rows. around holds what is known of the host before and after: at least the
// nearest hour on each side in which it has records. A process with no rows in the hour has a row
// only if some of its numbers that are missing, or that landed elsewhere, fall there.
func Measure(host string, start int64, own *Sets, around []*Sets, visit func(Gap)) []Row {
	h := newHistory(host, append([]*Sets{own}, around...))
	var rows []Row
	for _, s := range h.streams {
		row := Row{Host: host, Process: s.process, TooManyRuns: s.tooManyRuns}
		if at, found := own.find(host, s.process); found {
			own.hosts[host][at].classic(&row)
		}
		for _, r := range s.runs {
			if begun := r.begun() * 60; begun >= start && begun < start+3600 && h.isRestart(s, r) {
				row.CountRestarts++
			}
		}
		h.gaps(s, func(g Gap) {
			row.CountMissing = arith.Sum(row.CountMissing, g.Between(start, start+3600))
			visit(g)
		}, func(g Gap) { row.CountElsewhere += g.Between(start, start+3600) })
		row.PercentMissing = arith.Percent(row.CountMissing, row.CountUnique+row.CountMissing)
		rows = append(rows, row)
	}
	return slices.DeleteFunc(rows, func(r Row) bool { return r.CountActual == 0 && r.CountMissing == 0 && r.CountElsewhere == 0 })
}

// classic fills in the figures that need no other hour.
func (e *Series) classic(row *Row) {
	var all numbers
	all.union(&e.untimed)
	row.CountUnique = e.unnumberedRows + e.untimed.count()
	for _, m := range e.minutes {
		all.union(&m.numbers)
		row.CountUnique += m.numbers.count()
	}
	distinct := all.count()
	row.CountActual, row.CountDuplicate = e.rows, e.rows-distinct
	row.CountNullSequence, row.CountBadRequests = e.unnumberedRows, e.badRequests
	row.CountIncomplete, row.CountUnusable = e.untimedRows, e.unusableRows
	if row.Numbered = distinct > 0; row.Numbered {
		row.SequenceMin, row.SequenceMax = all.min(), all.max()
		row.CountExpected = width(row.SequenceMin, row.SequenceMax)
		row.CountDifferent = row.CountExpected - row.CountActual
		row.PercentDifferent = (float64(row.CountActual)/float64(row.CountExpected) - 1) * 100
	}
}
