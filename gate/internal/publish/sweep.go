package publish

import (
	"path"

	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// Sweep deletes what a stored state has made useless for good, so a paused owner may do it too. That is the
// sets of old hours, and the staged files that no commit lists or ever will, since it would begin below a cursor.
func (p *Publisher) Sweep(state *machine.State) error {
	cursors, listed := &wire.Cursors{Cursors: state.Cursors()}, map[string]bool{}
	for _, w := range state.Work {
		for _, f := range w.Staged {
			listed[path.Base(f.Name)] = true
		}
	}
	err := p.sweep(p.Names.Staging(), func(name string) bool {
		n, ok := layout.ParseSegmentName(name)
		return ok && !listed[name] && wire.Position{Epoch: n.Epoch, Offset: n.From}.Before(cursors.Of(wire.Partition{Topic: n.Topic, Number: n.Partition}))
	})
	if err != nil {
		return err
	}
	return p.sweep(p.Names.AllSets(), func(name string) bool {
		h, err := hour.Parse(name)
		return err == nil && !state.NeedsSets(h)
	})
}

func (p *Publisher) sweep(dir string, isUseless func(name string) bool) error {
	files, err := store.ListOrNone(p.Store, dir)
	for i := 0; i < len(files) && err == nil; i++ {
		if isUseless(files[i].Name()) {
			err = p.Store.RemoveAll(path.Join(dir, files[i].Name()))
		}
	}
	return err
}
