package catalog

import (
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
)

// Days returns the first hour of each day that has a ready hour, oldest first, from one listing.
func (c Catalog) Days() ([]hour.Hour, error) {
	folders, err := store.ListOrNone(c.Store, c.Names.Manifests())
	var days []hour.Hour
	for _, folder := range folders {
		if start, err := hour.Parse(folder.Name() + "T00"); err == nil {
			days = append(days, start)
		}
	}
	return days, err
}

// SameDay returns the ready hours of an hour's day, oldest first, from one listing.
func (c Catalog) SameDay(h hour.Hour) ([]Entry, error) { return c.day(layout.Day(h)) }
