package driver

import (
	"context"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/internal/hour"
)

// maxChecking is how many hours run their own checks at once, so that one that hangs holds no other.
const maxChecking = 4

// checks runs the user's own checks beside the driver.
type checks struct {
	*Options
	ctx      context.Context
	running  map[hour.Hour]bool
	finished chan checked
}

type checked struct {
	hour     hour.Hour
	revision int
	results  []event.Check
}

func newChecks(ctx context.Context, o *Options) *checks {
	return &checks{Options: o, ctx: ctx, running: map[hour.Hour]bool{}, finished: make(chan checked, maxChecking)}
}

// exchange hands the machine the results that are in, and starts the checks that it waits for.
func (c *checks) exchange(m *machine.Machine, w *world) error {
	for len(c.finished) > 0 {
		done := <-c.finished
		delete(c.running, done.hour)
		m.Checked(done.hour, done.revision, done.results)
	}
	for _, h := range m.Checking() {
		if c.running[h] || len(c.running) == maxChecking {
			continue
		}
		manifest, err := w.Manifest(h)
		if err != nil {
			return err
		}
		if revision := m.State().Checking[h]; manifest == nil || manifest.Revision != revision {
			m.Checked(h, revision, nil) // The machine deals with a manifest that is lost.
			continue
		}
		c.running[h] = true
		c.Go(func() {
			// A check that was cut short has no result: the next owner runs it again.
			if results := c.OwnChecks(c.ctx, manifest); c.ctx.Err() == nil {
				c.finished <- checked{hour: h, revision: manifest.Revision, results: results}
			}
		})
	}
	return nil
}
