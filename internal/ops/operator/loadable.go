package operator

import (
	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/catalog"
)

// Loadable divides the ready hours of a range into those that a loader may take and the others.
func Loadable(c catalog.Catalog, l *config.Loader, first, last hour.Hour) (due, left []hour.Hour, err error) {
	entries, err := c.Between(first, last)
	left = []hour.Hour{}
	for _, e := range entries {
		m, err := c.Manifest(e.Hour, e.Revision)
		if err != nil {
			return nil, nil, err
		}
		if m == nil || !m.PurgedAt.IsZero() || m.Verdict() == event.Bad && l.When != config.WhenReady {
			left = append(left, e.Hour)
		} else {
			due = append(due, e.Hour)
		}
	}
	return due, left, err
}
