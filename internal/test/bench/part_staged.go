package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/procfs"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
)

const (
	stagedPartitions = 6
	stagedHosts      = 10
	// stagedPerHour is the records of all hosts together.
	stagedPerHour = 1200
)

// staged compares what the gate takes for backlogs of several lengths, which the consumer has landed before it starts.
func staged(ctx context.Context) error {
	days := []int{5, 20, 40}
	runs := make([][]cost, len(days))
	for round := range *rounds {
		for i, n := range days {
			progress("round %d: %d days", round+1, n)
			c, err := publishStaged(ctx, hour.Hour(24*n))
			if err != nil {
				return fmt.Errorf("%d days: %w", n, err)
			}
			runs[i] = append(runs[i], c)
		}
	}
	written := func(c cost) float64 { return float64(c.stored) / mebibyte }
	figures := table{header: "days | the gate's CPU s | MiB written | wall s | peak MiB"}
	for i, n := range days {
		figures.add("%d | %s | %s | %s | %s", n, spreadOf(runs[i], cpuSeconds).format(2), spreadOf(runs[i], written).format(0),
			spreadOf(runs[i], wallSeconds).format(1), spreadOf(runs[i], cost.peakMiB).format(0))
	}
	figures.print()
	results := newSummary()
	for i := 1; i < len(days); i++ {
		results.ratio(fmt.Sprintf("CPU, %d days beside %d", days[i], days[i-1]), medianRatio(runs[i], runs[i-1], cpuSeconds))
		results.ratio(fmt.Sprintf("bytes written, %d days beside %d", days[i], days[i-1]), medianRatio(runs[i], runs[i-1], written))
	}
	results.print()
	return nil
}

func cpuSeconds(c cost) float64  { return c.cpu.Seconds() }
func wallSeconds(c cost) float64 { return c.wall.Seconds() }

func medianRatio(runs, beside []cost, figure func(cost) float64) float64 {
	return spreadOf(runs, figure).median() / spreadOf(beside, figure).median()
}

// publishStaged runs the consumer alone on some hours and 20 minutes, and then measures the gate alone.
func publishStaged(ctx context.Context, hours hour.Hour) (c cost, err error) {
	input, err := newTopic(ctx, stagedPartitions, kgo.ProducerBatchMaxBytes(16<<10))
	if err != nil {
		return c, err
	}
	defer input.remove()
	first := hour.Of(time.Now()) - hours - 2
	err = input.send(ctx, func(yield func([]byte) bool) {
		for n := range int64(hours)*stagedPerHour + stagedPerHour/3 {
			if !yield(record(hostName(int(n%stagedHosts)), uint64(n/stagedHosts), first.Start()+n*3600/stagedPerHour)) {
				return
			}
		}
	})
	if err != nil {
		return c, err
	}
	d, err := newDeployment(input, "")
	if err != nil {
		return c, err
	}
	defer d.remove()
	if err := d.stage(ctx); err != nil {
		return c, err
	}
	if c, err = d.publishUpTo(ctx, first+hours-1); err != nil {
		return c, err
	}
	for h := first; h < first+hours; h++ {
		m, err := d.Latest(h)
		if err != nil {
			return c, err
		} else if m == nil || m.Verdict() != event.Good || m.Revision != 1 || m.Stats.CountActual != stagedPerHour {
			return c, fmt.Errorf("hour %s should be good at revision 1 with %d records, but is %+v", h, stagedPerHour, m)
		}
	}
	_, err = verify(d.root(), input.sent)
	return c, err
}

// stage runs the consumer until it has read everything. Stopping it commits the rest.
func (d *deployment) stage(ctx context.Context) error {
	consumer, err := d.start(ctx, "consumer")
	if err != nil {
		return err
	}
	defer consumer.kill()
	err = consumer.await(pollEvery, func() (bool, error) {
		committed, lag, err := consumer.counters()
		return committed >= d.input.sent.lines-stagedPerHour && lag == 0, err
	})
	if err == nil {
		_, err = consumer.stop()
	}
	return err
}

// publishUpTo runs the gate until an hour is ready. The cost's bytes are all that it wrote, to files and to Kafka.
func (d *deployment) publishUpTo(ctx context.Context, last hour.Hour) (c cost, err error) {
	gate, err := d.start(ctx, "gate")
	if err != nil {
		return c, err
	}
	defer gate.kill()
	err = gate.await(50*time.Millisecond, func() (bool, error) {
		revision, err := d.LatestRevision(last)
		return revision > 0, err
	})
	if err != nil {
		return c, err
	}
	proc, err := procfs.NewProc(gate.cmd.Process.Pid)
	if err != nil {
		return c, err
	}
	counted, countErr := proc.IO()
	c.stored = int64(counted.WChar)
	c.usage, err = gate.stop()
	return c, errors.Join(countErr, err)
}
