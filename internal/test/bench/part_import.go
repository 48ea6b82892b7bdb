package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/hourgate/hourgate/internal/config"
)

var compressions = []string{config.Gzip, config.Zstd}

type entry struct{ compression, contender string }

type importRuns map[entry][]cost

// imports compares the import with the floor and with Flink.
func (c *comparison) imports(ctx context.Context) error {
	if err := c.needBacklog(ctx); err != nil {
		return err
	}
	runs := importRuns{}
	defer runs.print()
	// Taking turns spreads the machine's slow spells over both.
	for range *rounds {
		err := errors.Join(runs.round(ctx, "floor", c.withFloor), runs.round(ctx, "hourgate", c.withHourgate))
		if err != nil {
			return err
		}
	}
	if _, err := outputOf(ctx, flink, "prepare"); err != nil {
		return err
	}
	return runs.round(ctx, "Flink", c.withFlink)
}

func (runs importRuns) round(ctx context.Context, contender string, run func(context.Context, string) (cost, error)) error {
	for _, compression := range compressions {
		c, err := run(ctx, compression)
		if err != nil {
			return fmt.Errorf("%s with %s: %w", contender, compression, err)
		}
		progress("%s with %s: %.2f µs a record, %.0f MiB", contender, compression, c.microseconds(), c.peakMiB())
		e := entry{compression, contender}
		runs[e] = append(runs[e], c)
	}
	return nil
}

func (c *comparison) withHourgate(ctx context.Context, compression string) (cost, error) {
	if compression == config.Gzip && c.imported == nil {
		r, err := c.landAndKeep(ctx)
		return r.cost, err
	}
	r, err := landOnce(ctx, c.backlog, "compression: "+compression, 1)
	return r.cost, err
}

// withFloor includes the start-up, as the daemon's figures do.
func (c *comparison) withFloor(ctx context.Context, compression string) (cost, error) {
	r, err := c.withPeer(ctx, *floor, compression)
	r.cpu, r.broker, r.wall = r.cpu+r.startUp.cpu, r.broker+r.startUp.broker, r.wall+r.startUp.wall
	r.startUp = usage{}
	return r, err
}

func (c *comparison) withFlink(ctx context.Context, compression string) (cost, error) {
	return c.withPeer(ctx, flink, compression)
}

func (c *comparison) withPeer(ctx context.Context, program, compression string) (r cost, err error) {
	err = inScratch(func(out string) (err error) {
		if r, err = runPeer(ctx, []string{program, *brokers, c.backlog.name, compression, out}, &struct{}{}); err != nil {
			return err
		}
		r.records = c.backlog.sent.lines
		r.stored, err = verify(out, c.backlog.sent)
		return err
	})
	return r, err
}

func (runs importRuns) print() {
	figures := table{header: "compression | contender | runs | CPU µs a record | peak MiB | stored bytes a record | " +
		"records a second | broker's CPU µs a record | start-up CPU s"}
	goals := newTargets()
	for _, compression := range compressions {
		for _, contender := range []string{"floor", "hourgate", "Flink"} {
			if r := runs[entry{compression, contender}]; r != nil {
				broker := "not measured"
				if *brokerPID != "" {
					broker = spreadOf(r, cost.brokerMicroseconds).format(2)
				}
				figures.add("%s | %s | %d | %s | %s | %.0f | %s | %s | %s", compression, contender, len(r),
					spreadOf(r, cost.microseconds).format(2), spreadOf(r, cost.peakMiB).format(0), spreadOf(r, cost.storedBytes).median(),
					spreadOf(r, cost.perSecond).format(0), broker, r[0].startUpText())
			}
		}
		runs.judge(goals, compression)
	}
	figures.print()
	goals.print()
}

func (runs importRuns) judge(goals *targets, compression string) {
	ours := runs[entry{compression, "hourgate"}]
	if ours == nil {
		return
	}
	compare := func(what, contender string, figure func(cost) float64, most float64) {
		if theirs := runs[entry{compression, contender}]; theirs != nil {
			goals.ratio(fmt.Sprintf("%s: %s, hourgate ÷ %s", compression, what, contender),
				spreadOf(ours, figure).median()/spreadOf(theirs, figure).median(), most)
		}
	}
	compare("CPU", "floor", cost.microseconds, 1.3)
	compare("CPU", "Flink", cost.microseconds, 1.0/3)
	compare("memory", "Flink", cost.peakMiB, 1.0/4)
	speed := spreadOf(ours, cost.perSecond).median()
	goals.judge(compression+": records a second", count(speed), "at least "+count(streamRate), speed >= streamRate)
	goals.memory(compression+": highest peak memory", spreadOf(ours, cost.peakMiB)[len(ours)-1]*mebibyte, 512e6)
}
