package publish

import (
	"path"
	"slices"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// purge takes each folder away in one rename, so that no flag stands beside half an hour.
func (p *Publisher) purge(pub *Publication) error {
	m := pub.Manifest
	for _, f := range m.Quarantine { // Some are from other hours, which have no manifest of their own.
		if path.Dir(f.Name) != p.Names.Quarantine(m.Hour) {
			if err := p.Fence.Delete(f.Name); err != nil {
				return err
			}
		}
	}
	emptied, err := p.purgeShared(pub)
	if err != nil {
		return err
	}
	folders := []func(hour.Hour) string{p.Names.Raw, p.Names.Quarantine, func(h hour.Hour) string { return p.Names.InTable(layout.RefinedTable, h) }}
	if pub.KeepRefined {
		folders = folders[:2]
	}
	if !emptied {
		folders = folders[1:]
	}
	for _, of := range folders {
		if err := p.Fence.Delete(of(m.Hour)); err != nil {
			return err
		}
		if err := p.removeEmptyDay(m, path.Dir(of(m.Hour))); err != nil {
			return err
		}
	}
	return nil
}

// purgeShared takes hourgate's flags, then its files, from a folder that may hold another importer's.
// It reports whether the folder may go.
func (p *Publisher) purgeShared(pub *Publication) (emptied bool, err error) {
	if !p.Origin.Follows {
		return true, nil
	}
	m := pub.Manifest
	var own []string
	for _, flag := range slices.Concat(pub.verdictFlags(), pub.Flags.Ready) {
		own = append(own, path.Join(p.Names.Raw(m.Hour), flag))
	}
	for _, f := range m.Files {
		if !f.Foreign {
			own = append(own, f.Name)
		}
	}
	for _, name := range own {
		if err := p.Fence.Delete(name); err != nil {
			return false, err
		}
	}
	left, err := store.ListOrNone(p.Store, p.Names.Raw(m.Hour))
	return len(left) == 0, err
}

// removeEmptyDay follows retention's purge of the day's last hour, when nothing more can come for the day.
func (p *Publisher) removeEmptyDay(m *wire.Manifest, day string) error {
	if m.Hour != m.Hour.Day().Last || m.Purge != nil || !p.Names.Owns(day) {
		return nil
	}
	if left, err := store.ListOrNone(p.Store, day); len(left) > 0 || err != nil {
		return err
	}
	return p.Fence.Delete(day)
}
