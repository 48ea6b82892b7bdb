package main

import (
	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/wire"
)

// metrics adds up what the gates of all instances have counted.
type metrics struct{ quarantined int64 }

func (*metrics) Published(*wire.Manifest)    {}
func (*metrics) Status(*wire.Status)         {}
func (m *metrics) Quarantined(records int64) { m.quarantined += records }
func (*metrics) Dropped(int64)               {}

// foundTooOld is for a segment that the gate has moved to quarantine, though its consumer meant it to land.
func (o *oracle) foundTooOld(s *segment) {
	o.tooOld = append(o.tooOld, s)
	for h, t := range o.hours {
		if h >= s.hour && t.closed.step != 0 {
			return
		}
	}
	for _, r := range s.records {
		if r.punctual() && s.intact() && !o.topicsChanged {
			fail("guarantee 14", "%s reached Kafka on time, and goes to quarantine as too old", r)
		}
	}
}

// checkQuarantineCount requires an event to count the records of the quarantine files that its manifest lists.
func (o *oracle) checkQuarantineCount(t *hourTruth, e event.Event) {
	var records int64
	for _, f := range t.latest.Quarantine {
		if s := o.segments[f.Name]; s != nil {
			records, s.counted = records+int64(len(s.records)), true
		} else {
			records += f.Records // The operator or retention has deleted it.
		}
	}
	if e.Data.Quarantined != records {
		fail("guarantee 14", "%s counts %d messages in quarantine, but its files there hold %d", e.ID, e.Data.Quarantined, records)
	}
}

// checkStatusCount requires the status to show what is too old until an event has counted it.
func (o *oracle) checkStatusCount() {
	var waiting int64
	for _, s := range o.tooOld {
		if !s.counted && !s.purged {
			waiting += int64(len(s.records))
		}
	}
	if waiting == 0 {
		return
	}
	if s := o.status(); s.UpdatedAt.Unix() == o.second() && s.TooLate < waiting {
		fail("guarantee 14", "%d records are in quarantine as too old and in no event, and the status counts %d", waiting, s.TooLate)
	}
}

// uncounted requires the metric to have every record that was too old. A gate that fails may take a count with it.
func (o *oracle) uncounted() *violation {
	var records int64
	for _, s := range o.tooOld {
		records += int64(len(s.records))
	}
	if !o.gateFailed && o.metrics.quarantined < records {
		return broken("guarantee 14", "%d records went to quarantine as too old, and the metric counts %d", records, o.metrics.quarantined)
	}
	return nil
}
