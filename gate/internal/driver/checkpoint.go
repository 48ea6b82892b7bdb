package driver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// checkpoint is the state after a plan, with the plan. Renaming it into place through the fence is
// the moment of decision: a paused owner cannot do it, and a new one finishes what it finds there.
type checkpoint struct {
	wire.V2
	Number  int64                `json:"number"`
	Commits wire.CommitsPosition `json:"commits"`
	State   *machine.State       `json:"state"`
	Plan    *machine.Plan        `json:"plan"`
}

// carryOut decides, applies and announces, so that no event tells of what a crash could forget.
func (d *Driver) carryOut(ctx context.Context, plan *machine.Plan) error {
	c := &checkpoint{Number: d.plans + 1, Commits: d.commits.Position(), State: d.machine.State(), Plan: plan}
	if err := d.decide(c); err != nil {
		return err
	}
	d.plans = c.Number
	if err := d.finish(ctx, c); err != nil {
		return err
	}
	d.Observer.Quarantined(plan.TooLate)
	if err := d.fence.Write(d.Names.Cursors(), wire.Marshal(wire.Cursors{Commits: c.Commits, Cursors: d.machine.Cursors()})); err != nil {
		return err
	}
	return d.sweep()
}

// decide stores the checkpoint twice, before any of its plan is applied. So if one copy is lost, the other
// is either the same or that of the plan before, and nothing has been done since.
func (d *Driver) decide(c *checkpoint) error {
	data, err := json.Marshal(c)
	if err != nil {
		return fmt.Errorf("encode the checkpoint: %w", err)
	}
	if err := d.fence.Write(d.Names.Checkpoint(), data); err != nil {
		return err
	}
	return d.fence.Write(d.Names.CheckpointCopy(), data)
}

func (d *Driver) finish(ctx context.Context, c *checkpoint) error {
	if err := d.publisher.Place(c.Plan); err != nil {
		return err
	}
	if err := d.prove(c); err != nil {
		return err
	}
	if err := d.publisher.Declare(c.Plan); err != nil {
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

// prove lists the hour's folder between moving its files and raising its flags, also when the plan is
// an earlier owner's. If the listing changes the verdict, that is a new decision.
func (d *Driver) prove(c *checkpoint) error {
	if !c.Plan.NeedsProof() {
		return nil
	}
	sizes, err := d.world.sizes(d.Names.Raw(c.Plan.Publish.Manifest.Hour))
	if err != nil || !d.machine.Prove(c.Plan, sizes) {
		return err
	}
	return d.decide(c)
}

// lastCheckpoint returns the later of the two copies, or an empty checkpoint for a new source.
func (d *Driver) lastCheckpoint() (*checkpoint, error) {
	last := &checkpoint{Plan: &machine.Plan{}}
	for _, name := range []string{d.Names.Checkpoint(), d.Names.CheckpointCopy()} {
		c, err := store.Load[checkpoint](d.Store, name)
		if errors.Is(err, store.ErrDamaged) {
			d.Log.Warn("a copy of the checkpoint is damaged", "file", d.Store.URL(name))
		} else if err != nil {
			return nil, err
		}
		if c != nil && c.State != nil && c.Plan != nil && c.Number > last.Number {
			last = c
		}
	}
	published, err := store.ListOrNone(d.Store, d.Names.Manifests())
	if err != nil {
		return nil, err
	}
	// Going on would announce nothing, and reuse revisions.
	if d.announcer.Last() > last.Number || last.Number == 0 && len(published) > 0 {
		return nil, fmt.Errorf("%s and its copy are missing, damaged, or older than the events that were announced: restore the storage root, or give the source a new name and path",
			d.Store.URL(d.Names.Checkpoint()))
	}
	return last, nil
}

func (d *Driver) finishLastPlan(ctx context.Context, c *checkpoint) error {
	if c.Number == 0 {
		return nil
	}
	if err := d.decide(c); err != nil { // One copy may be behind, or lost.
		return err
	}
	// Applying it again would lower, for a moment, flags that subscribers have been told of.
	if len(c.Plan.Events) > 0 {
		if announced, err := d.announcer.Announced(ctx, c.Number, c.Plan.Events); announced || err != nil {
			return err
		}
	}
	return d.finish(ctx, c)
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
