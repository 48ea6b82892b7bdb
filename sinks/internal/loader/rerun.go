package loader

import (
	"context"
	"errors"
	"slices"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

const (
	// maxPending is how many reruns may wait for a loader that the configuration lacks. The oldest are dropped.
	maxPending = 200
	// maxDone covers the reruns in the gate's status, which an instance of the first release would otherwise repeat.
	maxDone = 500
)

// findCommands gives a position in the commits topic to a progress that has none. Reading starts where the gate
// is, and the gate's status has the reruns from before that. With done, they are not queued again.
func (o *owner) findCommands(done bool) error {
	p := o.progress
	if p.Commands != nil {
		return nil
	}
	p.Commands = new(kafka.Oldest)
	if cursors, _, err := load[wire.Cursors](o.env, o.env.Names.Cursors()); err != nil {
		return err
	} else if cursors != nil {
		p.Commands = &cursors.Commits.Position
	}
	status, _, err := load[wire.Status](o.env, o.env.Names.Status())
	if status == nil {
		return err
	}
	for _, outcome := range status.Outcomes {
		if outcome.Rerun != nil && done {
			p.Reruns = append(p.Reruns, outcome.ID)
		} else if outcome.Rerun != nil {
			p.Pending = append(p.Pending, wire.Command{ID: outcome.ID, Rerun: outcome.Rerun})
		}
	}
	return nil
}

// takeReruns queues the hours of the pending reruns, and stores the progress. A crash in between queues some
// of them twice.
func (o *owner) takeReruns(ctx context.Context) error {
	p := o.progress
	var waiting []wire.Command
	for _, c := range p.Pending {
		switch at := slices.IndexFunc(o.schedules, func(l *schedule) bool { return l.Name == c.Rerun.Loader }); {
		case slices.Contains(p.Reruns, c.ID):
		case at < 0:
			waiting = append(waiting, c)
		default:
			p.Reruns = append(p.Reruns, c.ID)
			p.Scan, p.recent = min(p.Scan, c.Rerun.First), min(p.recent, c.Rerun.First)
			if err := o.queue(ctx, at, c.Rerun); err != nil {
				return err
			}
		}
	}
	p.Pending, p.Reruns = waiting[max(0, len(waiting)-maxPending):], p.Reruns[max(0, len(p.Reruns)-maxDone):]
	return o.saveProgress()
}

func (o *owner) queue(ctx context.Context, at int, rerun *wire.Rerun) error {
	l := o.schedules[at]
	entries, err := o.catalog.Between(rerun.First, min(rerun.Last, rerun.First+wire.MaxRerunHours))
	if err != nil {
		return err
	}
	var last []hour.Hour
	for _, e := range entries {
		last = append(last, l.SpanOf(e.Hour).Last)
	}
	for _, h := range slices.Compact(last) {
		s, err := o.judgement(l.SpanOf(h))
		if errors.Is(err, store.ErrDamaged) { // It shows as the task's trouble, and is loaded once it is repaired.
			o.stale[h] = true
			continue
		} else if err != nil {
			return err
		}
		// A table may have a bad hour that its receipt does not tell of, so that is withdrawn again.
		if s.latest == nil || s.over(l) || l.Precedes(h) || s.isBadFor(l) && l.Iceberg == nil {
			continue
		}
		r, err := o.receipt(l, h)
		if err != nil {
			return err
		}
		if j := l.running[h]; j != nil {
			r = j.receipt // It began before the command, so another follows it.
		} else if r.State != wire.LoadRunning {
			r.State = wire.LoadQueued
		}
		r.Rerun, o.stale[h] = true, true
		if err := o.record(ctx, r); err != nil {
			return err
		}
	}
	return nil
}
