package operator

import (
	"slices"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/wire"
)

// Loadable divides the ready hours of a span into those that a loader may take and the others, and says why the
// first of the others is left. A day counts as its last hour.
func Loadable(c catalog.Catalog, l *config.Loader, span hour.Span) (due, left []hour.Hour, why string, err error) {
	entries, err := c.Between(span.First, span.Last)
	var hours []hour.Hour
	for _, e := range entries {
		hours = append(hours, l.SpanOf(e.Hour).Last)
	}
	left = []hour.Hour{}
	for _, h := range slices.Compact(hours) {
		m, err := c.Input(l, h)
		if err != nil {
			return nil, nil, "", err
		}
		if reason := whyNotLoadable(l, m); reason == "" {
			due = append(due, h)
		} else if left = append(left, h); why == "" {
			why = l.SpanOf(h).String() + " " + reason
		}
	}
	return due, left, why, err
}

func whyNotLoadable(l *config.Loader, m *wire.Manifest) string {
	switch {
	case m == nil:
		return "is not all ready"
	case !m.PurgedAt.IsZero():
		return "is purged"
	case l.Precedes(m.Hour):
		return "begins before the loader's since"
	case l.HasExpired(m.Hour, time.Now()):
		return "is past the loader's retention"
	case m.Verdict() == event.Bad && l.When != config.WhenReady:
		return "is bad"
	}
	return ""
}
