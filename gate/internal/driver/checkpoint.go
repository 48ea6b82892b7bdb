package driver

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// checkpoint is the state after a plan, with the plan. Renaming it into place through the fence is
// the moment of decision: a paused owner cannot do it, and a new one finishes what it finds there.
type checkpoint struct {
	wire.V1
	Number  int64                `json:"number"`
	Commits wire.CommitsPosition `json:"commits"`
	State   *machine.State       `json:"state"`
	Plan    *machine.Plan        `json:"plan"`
}

// carryOut decides, applies and announces, so that no event tells of what a crash could forget.
func (d *Driver) carryOut(ctx context.Context, plan *machine.Plan) error {
	c := &checkpoint{Number: d.plans + 1, Commits: d.commits.Position(), State: d.machine.State(), Plan: plan}
	data, err := json.Marshal(c)
	if err != nil {
		return fmt.Errorf("encode the checkpoint: %w", err)
	}
	if err := d.fence.Put(d.Names.Checkpoint(), data); err != nil {
		return err
	}
	d.plans = c.Number
	if err := d.finish(ctx, c); err != nil {
		return err
	}
	if err := d.fence.Put(d.Names.Cursors(), wire.Marshal(wire.Cursors{Commits: c.Commits, Cursors: d.machine.Cursors()})); err != nil {
		return err
	}
	return d.sweep()
}

func (d *Driver) finish(ctx context.Context, c *checkpoint) error {
	if err := d.publisher.Apply(c.Plan); err != nil {
		return err
	}
	if err := d.announcer.Announce(ctx, c.Number, c.Commits.Offset, c.Plan.Events); err != nil {
		return err
	}
	if p := c.Plan.Publish; p != nil {
		d.Observer.Published(p.Manifest)
	}
	if p := c.Plan.Publish; p != nil && !p.Manifest.PurgedAt.IsZero() {
		d.Log.Info("hour purged", "hour", p.Manifest.Hour)
	} else if p != nil {
		m := p.Manifest
		d.Log.Info("hour published", "hour", m.Hour, "revision", m.Revision, "basis", m.Basis, "verdict", m.Verdict(),
			"records", m.Stats.CountActual, "missing", m.Stats.CountMissing)
	}
	return nil
}

// finishLastPlan returns an empty checkpoint for a new source.
func (d *Driver) finishLastPlan(ctx context.Context) (*checkpoint, error) {
	c, err := store.Load[checkpoint](d.Store, d.Names.Checkpoint())
	if err != nil {
		return nil, err
	}
	if c == nil {
		c = &checkpoint{Plan: &machine.Plan{}}
	}
	if d.announcer.Last() > c.Number { // Going on would announce nothing, and reuse revisions.
		return nil, fmt.Errorf("%s is missing or older than the events that were announced: restore the storage root, or give the deployment a new name",
			d.Store.URL(d.Names.Checkpoint()))
	}
	// Applying it again would lower, for a moment, flags that subscribers have been told of.
	if len(c.Plan.Events) > 0 {
		if announced, err := d.announcer.Announced(ctx, c.Number, c.Plan.Events); announced || err != nil {
			return c, err
		}
	}
	return c, d.finish(ctx, c)
}

// sweep deletes what the checkpoint has made useless for good, so a paused owner may do it too.
func (d *Driver) sweep() error {
	if d.Now().Sub(d.sweptAt) < d.Source.Readiness.IdleAfter {
		return nil
	}
	d.sweptAt = d.Now()
	staged, err := d.world.Staged()
	if err != nil {
		return err
	}
	var useless []string
	for _, name := range d.machine.Orphans(slices.Collect(maps.Keys(staged))) {
		useless = append(useless, path.Join(d.Names.Staging(), name))
	}
	books, err := store.ListOrNone(d.Store, d.Names.Books())
	if err != nil {
		return err
	}
	for _, book := range books {
		if h, err := hour.Parse(book.Name()); err == nil && !d.machine.Keeps(h) {
			useless = append(useless, d.Names.Book(h))
		}
	}
	for _, name := range useless {
		if err := d.Store.RemoveAll(name); err != nil {
			return err
		}
	}
	return nil
}
