package publish

import (
	"path"

	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/internal/layout"
	"github.com/hourgate/hourgate/internal/store"
)

// purge takes each folder away in one rename, so that no flag stands beside half an hour.
func (p Publisher) purge(pub *machine.Publication) error {
	m := pub.Manifest
	for _, f := range m.Quarantine { // Some are from other hours, which have no manifest of their own.
		if path.Dir(f.Name) != p.Names.Quarantine(m.Hour) {
			if err := p.Fence.Remove(f.Name); err != nil {
				return err
			}
		}
	}
	for _, dir := range []string{p.Names.Raw(m.Hour), p.Names.Quarantine(m.Hour), p.Names.InTable(layout.RefinedTable, m.Hour)} {
		if err := p.Fence.Remove(dir); err != nil {
			return err
		}
		if err := p.removeEmptyDay(m.Hour.Time().Hour(), path.Dir(dir)); err != nil {
			return err
		}
	}
	return nil
}

// removeEmptyDay follows the day's last hour, when nothing more can come for it.
func (p Publisher) removeEmptyDay(hourOfDay int, day string) error {
	if hourOfDay != 23 || !p.Names.Owns(day) {
		return nil
	}
	if left, err := store.ListOrNone(p.Store, day); len(left) > 0 || err != nil {
		return err
	}
	return p.Fence.Remove(day)
}
