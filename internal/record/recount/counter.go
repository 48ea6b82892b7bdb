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
	// MaxPieces is above what the gate keeps for an hour.
	MaxPieces = 1_000_000
	// believed is how far past the wall clock the consumer believes a record's time.
	believed = 10 * time.Minute
)

// ReadAt stands in for the wall clock at which an hour's records were read, which no file keeps. It
// makes every time in the hour believable, and a later one only if it was so when the source began.
func ReadAt(h hour.Hour, origin *wire.Origin) (at time.Time, certain bool) {
	if at = (h + 1).Time().Add(-believed - time.Second); at.After(origin.Created) {
		return at, false
	}
	return origin.Created, true
}

// Count is what one file holds of its hour.
type Count struct {
	Sets stats.Sets
	// LeftOut is the rows that found no room in Sets.
	LeftOut int64
	// Misplaced is the records of other hours, and Malformed the lines that are no record.
	Misplaced, Malformed int64
}

// Counter passes one file's lines through the consumer's own bookkeeping.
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
			c.count.LeftOut += c.count.Sets.Merge(s.Sets, MaxPieces, MaxPieces)
		}
	}
}
