package publish

import (
	"errors"
	"path"
	"slices"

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
	if slices.Equal(cursors.Cursors, p.swept.cursors) && state.Next == p.swept.next { // So a quiet source is listed once an hour.
		return nil
	}
	p.swept.cursors, p.swept.next = cursors.Cursors, state.Next
	for _, w := range state.Work {
		for _, f := range w.Staged {
			listed[path.Base(f.Name)] = true
		}
	}
	isOrphan := func(name string) bool {
		n, ok := layout.ParseSegmentName(name)
		return ok && !listed[name] && wire.Position{Epoch: n.Epoch, Offset: n.From}.Before(cursors.Of(wire.Partition{Topic: n.Topic, Number: n.Partition}))
	}
	if err := errors.Join(p.sweep(p.Names.Staging(), isOrphan), p.abortUploads(isOrphan)); err != nil {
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

// abortUploads ends those that a consumer's crash left behind. Their parts cost money, and show in no listing.
func (p *Publisher) abortUploads(isOrphan func(name string) bool) error {
	bucket, is := p.Store.(store.Bucket)
	if !is {
		return nil
	}
	uploads, err := bucket.Unfinished(p.Names.Staging())
	for i := 0; i < len(uploads) && err == nil; i++ {
		if isOrphan(path.Base(uploads[i].Name)) {
			err = bucket.Abort(uploads[i])
		}
	}
	return err
}
