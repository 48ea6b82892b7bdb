package gate

import (
	"context"
	"errors"
	"time"

	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/gate/internal/publish"
	"github.com/hourgate/hourgate/internal/fence"
	"github.com/hourgate/hourgate/internal/importer"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/wire"
)

// tick is how often the machine is stepped while commits and reports keep coming.
const tick = 250 * time.Millisecond

// driver is one term as a source's owner. Only its own goroutine touches it. After any error it is
// thrown away, and a new one starts from the checkpoint.
type driver struct {
	*role.Env
	world     *world
	metrics   *metrics
	fence     *fence.Fence
	publisher publish.Publisher
	announcer *kafka.Announcer
	commits   *kafka.Commits
	machine   *machine.Machine
	checks    *checks

	plans   int64 // The number of the last one decided.
	sweptAt time.Time
	status  statusFile
}

func drive(ctx context.Context, env *role.Env, metrics *metrics, task *role.Task) (err error) {
	d := &driver{Env: env, world: &world{ctx: ctx, env: env, importer: importer.New(env.Kafka, env.Config, env.Source)}, metrics: metrics}
	defer d.world.importer.Close()
	if d.fence, err = fence.Claim(env.Store, env.Names.Fences(role.Gate)); err != nil {
		return err
	}
	d.publisher = publish.Publisher{Store: env.Store, Fence: d.fence, Names: env.Names, Flags: env.Source.Flags, Shared: env.Origin.Follows}
	defer func() {
		if err != nil && ctx.Err() == nil {
			d.showFailure(err)
		}
	}()
	if d.announcer, err = env.Kafka.NewAnnouncer(ctx, env.Names, role.Gate); err != nil {
		return err
	}
	defer d.announcer.Close()
	last, err := d.finishLastPlan(ctx)
	if err != nil {
		return err
	}
	d.plans = last.Number
	d.machine = machine.New(machine.Settings{Source: env.Source, Names: env.Names, Origin: env.Origin, TakeOver: env.TakeOver, Whole: env.Whole}, last.State, d.world)
	if err := metrics.own(d.world.catalog()); err != nil {
		return err
	}
	if d.commits, err = env.Kafka.ReadCommits(ctx, env.Names.CommitsTopic(), last.Commits); err != nil {
		return err
	}
	defer d.commits.Close()
	d.checks = startChecks(ctx, env)
	defer d.checks.stop()
	return d.loop(ctx, task)
}

func (d *driver) loop(ctx context.Context, task *role.Task) error {
	for {
		err := d.read(ctx)
		if err == nil {
			err = d.step(ctx)
		}
		if err == nil {
			err = d.writeStatus(time.Now())
		}
		switch {
		case ctx.Err() != nil && (err == nil || errors.Is(err, context.Canceled)):
			return nil
		case err != nil:
			return err
		case !d.Whole:
			task.Show(d.machine.Blocked())
		case d.machine.Finished():
			return nil
		}
	}
}

// read takes messages for one tick, or until the machine has no room for more.
func (d *driver) read(ctx context.Context) error {
	for deadline := time.Now().Add(tick); time.Now().Before(deadline); {
		err := d.commits.Fetch(ctx, time.Until(deadline), func(m *wire.Message) error {
			if m.Notice != "" && m.Commit == nil {
				d.Log.Warn(m.Notice)
			}
			return d.machine.Take(m, time.Now())
		})
		if err != nil || d.machine.Crowded() || d.Whole && d.commits.Position().Offset >= d.commits.End() {
			return err
		}
	}
	return nil
}

// step carries out every plan that is due.
func (d *driver) step(ctx context.Context) error {
	for ctx.Err() == nil {
		if err := d.checks.exchange(d.machine, d.world); err != nil {
			return err
		}
		plan, err := d.machine.Step(time.Now())
		if plan == nil || err != nil {
			return err
		}
		// A plan that is decided is finished, also during a shutdown.
		if err := d.carryOut(context.WithoutCancel(ctx), plan); err != nil {
			return err
		}
		if err := d.writeStatus(time.Now()); err != nil {
			return err
		}
	}
	return nil
}
