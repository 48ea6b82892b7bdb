package catalog

import (
	"slices"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// Receipt returns nil if the loader has never started on the hour. A day's receipt is that of its last hour.
func (c Catalog) Receipt(loader string, h hour.Hour) (*wire.Receipt, error) {
	return store.Load[wire.Receipt](c.Store, c.Names.Receipt(loader, h))
}

// Input returns the manifest that a loader's job for an hour is given, or nil if an hour of it is not ready.
func (c Catalog) Input(l *config.Loader, h hour.Hour) (*wire.Manifest, error) {
	hours, err := c.Whole(l.SpanOf(h))
	if hours == nil {
		return nil, err
	}
	return Together(hours), nil
}

// Whole returns the latest revisions of some hours of one day, or nil if one is not ready.
func (c Catalog) Whole(span hour.Span) ([]*wire.Manifest, error) {
	entries, err := c.SameDay(span.First)
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return !span.Has(e.Hour) })
	if int64(len(entries)) < span.Len() {
		return nil, err
	}
	hours := make([]*wire.Manifest, len(entries))
	for i, e := range entries {
		if hours[i], err = c.Manifest(e.Hour, e.Revision); hours[i] == nil {
			return nil, err
		}
	}
	return hours, nil
}

// Together returns a copy of the last of some hours' manifests that has the files of them all. It is bad if
// one is bad, or else pending if one is pending, and it is purged if one is purged.
func Together(hours []*wire.Manifest) *wire.Manifest {
	last := hours[len(hours)-1]
	all := last.Copy(last.Source, last.Hour)
	all.Files = []wire.File{}
	for _, m := range hours {
		all.Files = append(all.Files, m.Files...)
		if m.Verdict() != event.Good && all.Verdict() != event.Bad {
			all.Stats.Verdict = m.Verdict()
		}
		if m.PurgedAt.After(all.PurgedAt) {
			all.PurgedAt = m.PurgedAt
		}
		if m.Purge != nil {
			all.Purge = m.Purge
		}
	}
	return all
}
