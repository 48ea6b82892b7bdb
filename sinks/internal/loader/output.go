package loader

import (
	"crypto/rand"
	"fmt"
	"path"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/layout"
	"github.com/hourgate/hourgate/internal/store"
)

// tables holds the types of loader whose output the daemon publishes.
var tables = map[string]string{config.Refine: layout.RefinedTable}

// makeWorkFolder returns "" for a loader that places its own output.
func (o *owner) makeWorkFolder(l *lane) (string, error) {
	if tables[l.Type] == "" {
		return "", nil
	}
	dir := path.Join(o.env.Names.LoadWork(), rand.Text())
	if err := o.env.Store.MkdirAll(dir); err != nil {
		return "", fmt.Errorf("make a work folder: %w", err)
	}
	return dir, nil
}

// publish replaces the hour's folder with the job's. Only the owner does it, and only through the
// fence, so a job that was paused or orphaned cannot replace newer output.
func (o *owner) publish(j *job) error {
	// If the verdict changes after this look, its event follows, and the load is withdrawn.
	s, err := o.standing(j.manifest.Hour)
	switch {
	case err != nil:
		return err
	case s.forbids(j.lane):
		return errTurnedBad
	case j.dir == "":
		return nil
	}
	if err := store.WriteFile(o.env.Store, path.Join(j.dir, layout.Success), nil); err != nil {
		return fmt.Errorf("write %s: %w", layout.Success, err)
	}
	target := o.env.Names.InTable(tables[j.lane.Type], j.manifest.Hour)
	if err := o.fence.Remove(target); err != nil {
		return err
	}
	return o.fence.Move(j.dir, target)
}

func (o *owner) discard(j *job) {
	if j.dir == "" {
		return
	}
	if err := o.env.Store.RemoveAll(j.dir); err != nil {
		o.env.Log.Warn("cannot delete a work folder; the next owner will", "error", err)
	}
}

// lowerSuccess leaves the files, as the gate does with a raw hour, so that no running query breaks.
func (o *owner) lowerSuccess(l *lane, h hour.Hour) error {
	table := tables[l.Type]
	if table == "" {
		return nil
	}
	return o.fence.Remove(path.Join(o.env.Names.InTable(table, h), layout.Success))
}
