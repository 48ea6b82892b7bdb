package loader

import (
	"crypto/rand"
	"fmt"
	"path"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/output"
	"github.com/hourgate/hourgate/internal/storage/store"
)

// makeWorkFolder returns "" for a loader that places its own output.
func (o *owner) makeWorkFolder(l *schedule) (string, error) {
	if l.output == nil {
		return "", nil
	}
	dir := path.Join(o.env.Names.LoadWork(), rand.Text())
	if err := store.MakeEmpty(o.env.Store, dir); err != nil {
		return "", fmt.Errorf("make a work folder: %w", err)
	}
	return dir, nil
}

// publish replaces the hour's folder with the job's. Only the owner does it, and only through the
// fence, so a job that was paused or orphaned cannot replace newer output.
func (o *owner) publish(j *job) error {
	// If the verdict changes after this look, its event follows, and the load is withdrawn.
	s, err := o.judgement(j.manifest.Hour)
	switch {
	case err != nil:
		return err
	case s.forbids(j.schedule):
		return errTurnedBad
	case j.result.Skipped != "": // What was loaded before is no longer the hour.
		return j.schedule.withdraw(j.manifest.Hour)
	case j.dir == "":
		return nil
	}
	return j.schedule.output.Publish(j.manifest.Hour, j.dir)
}

func (o *owner) outputAt(pattern string) output.Output {
	return output.Folders{Fence: o.fence, Of: func(h hour.Hour) string { return o.env.Names.Output(&config.Loader{Output: pattern}, h) }}
}

func (o *owner) discard(j *job) {
	if j.dir == "" {
		return
	}
	if err := o.env.Store.RemoveAll(j.dir); err != nil {
		o.env.Log.Warn("cannot delete a work folder; the next owner will", "error", err)
	}
}

func (l *schedule) withdraw(h hour.Hour) error {
	for _, out := range l.withdrawFrom {
		if err := out.Withdraw(h); err != nil {
			return err
		}
	}
	return nil
}
