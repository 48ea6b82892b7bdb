package catalog

import (
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// The rules in this file are shared by the gate's metrics, the status page and `status --bad`.

// Watched returns the hours whose troubles are reported, given the latest ready one. They reach back a week, or
// reopen_window if that is longer.
func Watched(source *config.Source, latest hour.Hour) hour.Span {
	return hour.Span{First: latest - max(hour.Week, hour.In(source.Readiness.ReopenWindow)), Last: latest}
}

// Deadline is when an hour should be ready at the latest.
func Deadline(source *config.Source, h hour.Hour) time.Time {
	return (h + 1).Time().Add(source.Readiness.Grace + source.Readiness.MaxWait)
}

// Judged returns the revision whose verdict stands. That is m itself, unless its checks are still running. It
// is nil if the hour has had no verdict.
func (c Catalog) Judged(m *wire.Manifest) (_ *wire.Manifest, err error) {
	for m != nil && m.Verdict() == event.Pending {
		m, err = c.Manifest(m.Hour, m.Revision-1)
	}
	return m, err
}

// AwaitsRuling reports whether a revision is bad, and is neither rejected nor purged. It is false for nil.
func AwaitsRuling(m *wire.Manifest) bool {
	return m != nil && m.Verdict() == event.Bad && m.PurgedAt.IsZero() && (m.Ruling == nil || m.Ruling.Kind != wire.Reject)
}

// Drift is the hour's change against earlier weeks in percent, or nil. It is the drift check's figure unless
// that check is off, so that neither last week's outage nor a handful of records pages anybody.
func Drift(m *wire.Manifest) *float64 {
	for _, c := range m.Checks {
		if c.Name == "drift" && c.Status == event.Skipped {
			return nil
		} else if c.Name == "drift" {
			return &c.Value
		}
	}
	return m.Stats.PercentChange
}
