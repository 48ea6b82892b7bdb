package loader

import (
	"context"
	"errors"
	"slices"

	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// takeReruns queues the hours of the commands that the gate has passed on. A crash in between queues
// some of them twice.
func (o *owner) takeReruns(ctx context.Context, p *progress, outcomes []wire.Outcome) error {
	var taken []string
	for _, outcome := range outcomes {
		if outcome.Rerun == nil {
			continue
		}
		if slices.Contains(p.Reruns, outcome.ID) {
			taken = append(taken, outcome.ID)
			continue
		}
		at := slices.IndexFunc(o.lanes, func(l *lane) bool { return l.Name == outcome.Rerun.Loader })
		if at < 0 { // It waits for an owner whose configuration has the loader.
			continue
		}
		taken = append(taken, outcome.ID)
		p.Scan, p.recent = min(p.Scan, outcome.Rerun.First), min(p.recent, outcome.Rerun.First)
		if err := o.queue(ctx, at, outcome.Rerun); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(taken, func(id string) bool { return !slices.Contains(p.Reruns, id) }) {
		return nil
	}
	p.Reruns = taken
	return o.fence.Write(o.env.Names.LoadProgress(), wire.Marshal(p))
}

func (o *owner) queue(ctx context.Context, at int, rerun *wire.Rerun) error {
	l := o.lanes[at]
	entries, err := o.catalog.Between(rerun.First, min(rerun.Last, rerun.First+wire.MaxRerunHours))
	if err != nil {
		return err
	}
	for _, e := range entries {
		s, receipts, err := o.read(e.Hour)
		if errors.Is(err, store.ErrDamaged) { // It shows as the task's trouble, and is loaded once it is repaired.
			o.stale[e.Hour] = true
			continue
		} else if err != nil {
			return err
		}
		if s.latest == nil || s.forbids(l) {
			continue
		}
		r := receipts[at]
		if j := l.running[e.Hour]; j != nil {
			r = j.receipt // It began before the command, so another follows it.
		} else if r.State != wire.LoadRunning {
			r.State = wire.LoadQueued
		}
		r.Rerun, o.stale[e.Hour] = true, true
		if err := o.journal.record(ctx, r); err != nil {
			return err
		}
	}
	return nil
}
