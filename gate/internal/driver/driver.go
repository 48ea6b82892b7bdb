// Package driver runs the gate's machine for one term as a source's owner: it feeds it the commits
// topic, and carries out its plans.
package driver

import (
	"context"
	"time"

	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/gate/internal/publish"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/storage/fence"
	"github.com/hourgate/hourgate/internal/wire"
)

// Driver is used by one goroutine. After any error it is closed, and a new one starts from the checkpoint.
type Driver struct {
	Options
	world     *world
	fence     fence.Fence
	publisher publish.Publisher
	announcer Announcer
	commits   Commits
	machine   *machine.Machine
	checks    *checks
	rebuilds  *rebuilds
	stop      context.CancelFunc // Ends the work that runs beside the Driver.

	plans   int64 // The number of the last one decided.
	busy    bool  // The last turn left plans that are due.
	sweptAt time.Time
	status  statusFile
}

// Open fences the earlier owners, and finishes the last plan that they decided. The Driver's own
// calls to Kafka end with ctx.
func Open(ctx context.Context, o Options) (_ *Driver, err error) {
	d := &Driver{Options: o}
	if d.fence, err = fence.Claim(o.Store, o.Names.Fences(role.Gate)); err != nil {
		return nil, err
	}
	d.world = &world{ctx: ctx, Options: &d.Options}
	d.publisher = publish.Publisher{Store: o.Store, Fence: d.fence, Names: o.Names, Flags: o.Source.Flags, Shared: o.Origin.Follows}
	background, stop := context.WithCancel(ctx)
	d.stop, d.checks, d.rebuilds = stop, newChecks(background, &d.Options), newRebuilds(background, &d.Options)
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
	d.announcer = announcer
	last, err := d.lastCheckpoint()
	if err != nil {
		return err
	}
	d.plans, d.machine = last.Number, machine.New(d.Settings, last.State, d.world)
	if err := d.Source.Flags.KeepRoles(d.machine.State().FlagRoles); err != nil {
		return err
	}
	if err := d.finishLastPlan(ctx, last); err != nil {
		return err
	}
	commits, err := d.Kafka.ReadCommits(ctx, last.Commits)
	if err != nil {
		return err
	}
	d.commits = commits
	return nil
}

// Close cancels the work that Go was given, and releases the connections.
func (d *Driver) Close() {
	d.stop()
	if d.commits != nil {
		d.commits.Close()
	}
	if d.announcer != nil {
		d.announcer.Close()
	}
}

// Turn reads what has come, carries out the plans that are due, and writes the status.
func (d *Driver) Turn(ctx context.Context) error {
	err := d.read(ctx)
	if err == nil {
		err = d.step(ctx)
	}
	if err == nil {
		err = d.writeStatus(d.Now())
	}
	if err != nil {
		d.showFailure(ctx, err)
	}
	return err
}

// Blocked returns what only an operator can put right, if anything.
func (d *Driver) Blocked() error { return d.machine.Blocked() }

// Finished reports whether every message of a whole input has been judged.
func (d *Driver) Finished() bool { return d.machine.Finished() }

// read takes messages for one tick, or until the machine has no room for more.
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
			return d.machine.Take(m, d.Now())
		})
		if err != nil {
			return err
		}
		unread := d.commits.End() - d.commits.Position().Offset
		d.machine.Reached(unread, d.Now())
		if d.machine.Crowded() || unread <= 0 && (d.Whole || d.Tick == 0 || d.busy) {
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
		if d.busy = d.Now().Sub(began) > longestStep && !d.machine.Crowded(); d.busy {
			return nil
		}
		if err := d.rebuilds.exchange(d.machine); err != nil {
			return err
		}
		if err := d.checks.exchange(d.machine, d.world); err != nil {
			return err
		}
		plan, err := d.machine.Step(d.Now())
		if plan == nil || err != nil {
			return err
		}
		// A plan that is decided is finished, also during a shutdown.
		if err := d.carryOut(context.WithoutCancel(ctx), plan); err != nil {
			return err
		}
		if err := d.writeStatus(d.Now()); err != nil {
			return err
		}
	}
	return nil
}
