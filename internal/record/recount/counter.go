package recount

import (
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/record/lines"
	"github.com/hourgate/hourgate/internal/record/tally"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/stats"
)

const (
	// MaxContainers bounds the memory of a recount, as measured by stats.Sets.Pieces. It is above the gate's
	// limit for an hour, so whatever the gate counted fits.
	MaxContainers = 1_000_000
	// maxAhead is how far ahead of the wall clock a record's time may be for the consumer to use it.
	maxAhead = 10 * time.Minute
)

// ReadAt returns the wall-clock time to assume when an hour's records are counted again. The consumer ignores
// a record's time if it is too far in the future, but no file says when a record was read. So ReadAt picks the
// earliest moment at which every time in the hour is usable. If the source was created after that moment, it
// returns the creation time, and certain is true.
func ReadAt(h hour.Hour, origin *wire.Origin) (at time.Time, certain bool) {
	if at = (h + 1).Time().Add(-maxAhead - time.Second); at.After(origin.Created) {
		return at, false
	}
	return origin.Created, true
}

// Count is what one file holds of its hour.
type Count struct {
	Sets stats.Sets
	// LeftOut counts the rows that are not in Sets because it reached MaxContainers.
	LeftOut int64
	// Misplaced is the records of other hours, and Malformed the lines that are no record.
	Misplaced, Malformed int64
}

// Counter counts one file's lines with the same code as the consumer, a tally.Tally.
type Counter struct {
	hour   hour.Hour
	readAt time.Time
	tally  *tally.Tally
	count  Count
}

// NewCounter returns a Counter for a file of an hour.
func NewCounter(source config.Source, origin *wire.Origin, h hour.Hour, f wire.File) *Counter {
	source.Limits.RecordSize = lines.MaxLength // The limit may have been higher then.
	c := &Counter{hour: h, tally: tally.New(&source, h.Start(), true)}
	c.readAt, _ = ReadAt(h, origin)
	c.tally.ReadAs(f.Reading, origin.Format, h)
	return c
}

// Add counts a line.
func (c *Counter) Add(line []byte) {
	if c.tally.Full() {
		c.gather()
	}
	c.tally.Add(line, 0, c.hour.Time(), c.readAt)
}

// Count returns the figures of the lines so far.
func (c *Counter) Count() *Count {
	c.gather()
	return &c.count
}

func (c *Counter) gather() {
	for _, s := range c.tally.Commit(c.readAt).Segments {
		switch {
		case s.Sets == nil:
			c.count.Malformed += s.File.Records
		case s.Hour != c.hour:
			c.count.Misplaced += s.File.Records
		default:
			c.count.LeftOut += c.count.Sets.Merge(s.Sets, MaxContainers, MaxContainers)
		}
	}
}

// TimeOf returns a line's own time in Unix seconds, or 0. It does not count the line.
func (c *Counter) TimeOf(line []byte) int64 { return c.tally.TimeOf(line, c.readAt) }
