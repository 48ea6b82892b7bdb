package tally

import (
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/record/scan"
	"github.com/hourgate/hourgate/internal/wire"
)

// ReadAs makes the Tally read records as those of a stored segment were read. First is the format with
// which the source began, and in is the segment's hour.
func (t *Tally) ReadAs(reading wire.Reading, first config.Format, in hour.Hour) {
	t.reading, t.landedIn, t.scanner = reading, &in, scan.New(reading.Of(first), reading.Rules)
}

// secondOf settles a time that the clocks showed twice.
func (t *Tally) secondOf(m scan.Moment, sent, now time.Time) int64 {
	switch {
	case m.Repeat == 0:
		return m.Second
	case t.landedIn != nil:
		return m.InHour(t.landedIn.Start()).Second
	}
	return m.Near(t.secondFor(sent, now, true)).Second
}
