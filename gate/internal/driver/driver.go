// Package driver runs the gate's machine for one term as a source's owner. It feeds it the commits topic,
// answers its questions, and carries out its plans.
package driver

import (
	"context"
	"maps"
	"time"

	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/gate/internal/measure"
	"github.com/hourgate/hourgate/gate/internal/publish"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/storage/fence"
	"github.com/hourgate/hourgate/internal/storage/journal"
	"github.com/hourgate/hourgate/internal/wire"
)

// Driver is used by one goroutine. After any error it is closed, and a new one starts from the checkpoint.
type Driver struct {
	Options
	machine   *machine.Machine
	measurer  *measure.Measurer
	publisher *publish.Publisher
	journal   *journal.Journal
	commits   Commits

	background context.Context // Of the work that runs beside the Driver, until stop.
	stop       context.CancelFunc
	checking   map[hour.Hour]bool
	checked    chan machine.Checked

	plans     int64     // The number of the last one decided.
	busy      bool      // The last turn left plans that are due.
	published time.Time // When the last manifest was written, or else when this term began.
	sweptAt   time.Time
	status    wire.Status // As last written.
}

// Open fences the earlier owners, and finishes the last plan that they decided.
func Open(ctx context.Context, o Options) (*Driver, error) {
	f, err := fence.Claim(o.Store, o.Names.Fences(role.Gate))
	if err != nil {
		return nil, err
	}
	o.CommitsTopic = o.Names.CommitsTopic()
	d := &Driver{Options: o, published: o.Now().UTC(), checking: map[hour.Hour]bool{}, checked: make(chan machine.Checked, maxChecking)}
	d.journal = &journal.Journal{Store: o.Store, Fence: f, Copies: []string{o.Names.Checkpoint(), o.Names.CheckpointCopy()}, Log: o.Log}
	d.publisher = &publish.Publisher{Settings: o.Settings, Catalog: o.Catalog, Fence: f, FlagRoles: map[string]string{}}
	d.background, d.stop = context.WithCancel(ctx)
	if err := d.resume(ctx); err != nil {
		d.showFailure(ctx, err)
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Driver) resume(ctx context.Context) error {
	announcer, err := d.Kafka.NewAnnouncer(ctx)
	if err != nil {
		return err
	}
	d.journal.Announcer = announcer
	last, err := d.lastCheckpoint()
	if err != nil {
		return err
	}
	maps.Copy(d.publisher.FlagRoles, last.State.FlagRoles)
	if err := d.Source.Flags.KeepRoles(d.publisher.FlagRoles); err != nil {
		return err
	}
	if last.Number > 0 {
		if err := d.journal.Resume(ctx, last, func() error { return d.apply(last) }); err != nil {
			return err
		}
	}
	if s := last.State.State; s != nil && s.Started && s.Began == nil { // The first release did not store it.
		ready, err := d.All()
		if s.Began = new(s.Next); err != nil {
			return err
		} else if len(ready) > 0 {
			s.Began = &ready[0].Hour
		}
	}
	d.plans, d.machine = last.Number, machine.New(d.Settings, last.State.State)
	d.measurer = measure.New(d.background, measure.Options{Settings: d.Settings, Catalog: d.Catalog, State: d.machine.State, Log: d.Log, Go: d.Go}, last.State.Deferred)
	commits, err := d.Kafka.ReadCommits(ctx, last.Commits)
	if err == nil {
		d.commits = commits
	}
	return err
}

// Close cancels the work that Go was given, and releases the connections.
func (d *Driver) Close() {
	d.stop()
	if d.commits != nil {
		d.commits.Close()
	}
	if d.journal.Announcer != nil {
		d.journal.Close()
	}
}

// Turn reads what has come, carries out the plans that are due, and writes the status.
func (d *Driver) Turn(ctx context.Context) error {
	err := d.read(ctx)
	if err == nil {
		err = d.step(ctx)
	}
	if err == nil {
		err = d.publisher.MendFlags(d.machine.Next - 1)
	}
	if err == nil && d.StatusEvery > 0 {
		err = d.writeStatus(d.Now())
	}
	if err != nil {
		d.showFailure(ctx, err)
	}
	return err
}

// Machine is for asking what the gate waits for. Only the Driver steps it.
func (d *Driver) Machine() *machine.Machine { return d.machine }

// read takes messages for one tick, or until memory has no room for more.
func (d *Driver) read(ctx context.Context) error {
	for deadline := d.Now().Add(d.Tick); d.Tick == 0 || d.Now().Before(deadline); {
		wait := max(deadline.Sub(d.Now()), 0)
		if d.busy {
			wait = 0
		}
		err := d.commits.Fetch(ctx, wait, func(m *wire.Message) error {
			if m.Notice != "" && m.Commit == nil {
				d.Log.Warn(m.Notice)
			}
			for _, counts := range d.machine.Take(m, d.Now()) {
				if err := d.measurer.Add(counts); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		unread := d.commits.End() - d.commits.Position().Offset
		d.machine.Reached(unread, d.Now())
		if d.measurer.Cache.Crowded() || unread <= 0 && (d.Tick == 0 || d.busy) {
			return nil
		}
	}
	return nil
}

// longestStep keeps commands and reports coming in while a backlog of hours is published.
const longestStep = time.Second

// step carries out the plans that are due.
func (d *Driver) step(ctx context.Context) error {
	for began := d.Now(); ctx.Err() == nil; {
		if d.busy = d.Now().Sub(began) > longestStep && !d.measurer.Cache.Crowded(); d.busy {
			return nil
		}
		if err := d.runRebuilds(); err != nil {
			return err
		}
		if err := d.runChecks(); err != nil {
			return err
		}
		plan, err := d.nextPlan(ctx, d.Now())
		if plan == nil || err != nil {
			return err
		}
		// A plan that is decided is finished, also during a shutdown.
		if err := d.carryOut(context.WithoutCancel(ctx), plan); err != nil {
			return err
		}
	}
	return nil
}
