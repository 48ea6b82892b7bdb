package prepare

import (
	"context"
	"fmt"
	"path"

	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// requireWholeCopy refuses a root whose copying was cut short, while its original can still be used. It looks for
// every staged segment, since the gate would give a missing one up for good, and for the latest good hour's files.
func (d *Deployment) requireWholeCopy(ctx context.Context, names layout.Source) error {
	stored, err := d.checkpoint(names)
	if stored == nil || stored.Number == 0 {
		return err
	}
	var needed []wire.File
	for _, h := range stored.State.Hours {
		needed = append(needed, h.Staged...)
	}
	if written, err := d.written(ctx, names.CommitsTopic()); !written || err != nil {
		return err
	}
	err = d.Kafka.Messages(ctx, names.CommitsTopic(), stored.Commits, func(m *wire.Message) error {
		for i := 0; m.Commit != nil && i < len(m.Commit.Segments); i++ {
			if s := m.Commit.Segments[i]; !s.Followed {
				needed = append(needed, s.File)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	c := catalog.Catalog{Store: d.Store, Names: names}
	recent, err := c.Recent(24)
	for i := len(recent) - 1; i >= 0; i-- {
		if m, _ := c.Manifest(recent[i].Hour, recent[i].Revision); m.IsGood() && m.PurgedAt.IsZero() && m.Findings.Followed == 0 {
			needed = append(needed, m.Files...)
			break
		}
	}
	folders := map[string]map[string]int64{}
	for i := 0; i < len(needed) && err == nil; i++ {
		f, dir := needed[i], path.Dir(needed[i].Name)
		if folders[dir] == nil {
			folders[dir], err = store.Sizes(d.Store, dir)
		}
		if err == nil && folders[dir][path.Base(f.Name)] != f.Bytes {
			return fmt.Errorf("storage.root %s is not a whole copy of the root of deployment %q: %s is missing or cut short. Finish the copy. If the original lacks that file too, run hourgate there until its hour has a verdict, and recheck that hour",
				d.Store.URL("."), d.Config.Name, f.Name)
		}
	}
	return err
}
