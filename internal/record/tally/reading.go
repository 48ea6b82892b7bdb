package tally

import (
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/record/scan"
	"github.com/hourgate/hourgate/internal/wire"
)

// ReadAs makes the Tally parse records by the rules that applied when a stored segment was written. first is
// the format with which the source began, and in is the segment's hour.
func (t *Tally) ReadAs(reading wire.Reading, first config.Format, in hour.Hour) {
	t.reading, t.landedIn, t.scanner = reading, &in, scan.New(reading.Of(first), reading.Rules)
}

// secondOf returns a record's Unix second. A local time is ambiguous in the hour that repeats when daylight
// saving time ends. It then picks the one in the stored segment's hour, or the one nearest to the Kafka
// timestamp or the partition's time.
func (t *Tally) secondOf(m scan.Moment, sent, now time.Time) int64 {
	switch {
	case m.Repeat == 0:
		return m.Second
	case t.landedIn != nil:
		return m.InHour(t.landedIn.Start()).Second
	}
	return m.Near(t.secondFor(sent, now, true)).Second
}
