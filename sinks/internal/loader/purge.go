package loader

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/sinks/internal/launcher"
)

// purgeDays is how many days of one loader are purged before the progress is stored.
const purgeDays = 10

// purging is where one loader's purges stand in this term.
type purging struct {
	running bool
	failure error
	retryAt time.Time
}

// purge starts to delete what retention or an operator has ended, one batch for each loader at a time. The gate
// sends no event for a purge, so its status is read now and then. The error is that of a purge that has failed.
func (o *owner) purge(ctx context.Context) (failure error) {
	if time.Since(o.statusAt) >= o.statusEvery() {
		status, _, err := load[wire.Status](o.env, o.env.Names.Status())
		if err != nil {
			return err
		} else if o.statusAt = time.Now(); status != nil {
			o.status = *status
		}
	}
	for _, l := range slices.Concat(o.schedules, o.removed) {
		if !l.purging.running && !time.Now().Before(l.purging.retryAt) {
			if err := o.startPurge(ctx, l); err != nil {
				o.purgeFailed(l, err)
			}
		}
		failure = errors.Join(failure, l.purging.failure)
	}
	return failure
}

// statusEvery is short for a while after an operator's purge has been seen on its way to the gate.
func (o *owner) statusEvery() time.Duration {
	every := o.env.Source.Readiness.IdleAfter
	if time.Since(o.purgeSeenAt) < every {
		return min(every, time.Second)
	}
	return every
}

func (o *owner) purgeFailed(l *schedule, err error) {
	l.purging = purging{failure: fmt.Errorf("loader %s cannot delete its purged hours: %w", l.Name, err), retryAt: time.Now().Add(o.env.Source.Readiness.IdleAfter)}
}

// toPurge returns the hours whose loads must not exist.
func (o *owner) toPurge(l *schedule) (all hour.Spans) {
	for _, s := range o.status.PurgedByHand {
		all = all.With(hour.Span{First: l.SpanOf(s.First).First, Last: l.SpanOf(s.Last).Last})
	}
	if last, expires := l.LastExpired(time.Now()); expires {
		all = all.With(hour.Span{First: beginning, Last: last})
	} else if l.Iceberg != nil && o.status.Purged != nil { // The gate deletes the default refined folders itself.
		all = all.With(hour.Span{First: beginning, Last: *o.status.Purged})
	}
	return all
}

func (o *owner) startPurge(ctx context.Context, l *schedule) error {
	all := o.toPurge(l)
	due, found := all.FirstOutside(o.progress.Purged[l.Name])
	if l.purging.failure = nil; !found {
		return nil
	}
	busy := false
	for h, j := range l.running {
		if due.Has(h) {
			busy = true
			j.kill()
		}
	}
	if busy { // The job's end brings the loop back here.
		return nil
	}
	entries, err := o.catalog.Between(due.First, due.Last)
	if err != nil {
		return err
	}
	var hours []hour.Hour
	for _, e := range entries {
		if due.Last = min(due.Last, entries[0].Hour.Day().First+purgeDays*24-1); due.Has(e.Hour) {
			hours = append(hours, e.Hour)
		}
	}
	// A table is also told of the purged hours before these, since some may have become ready only after their turn.
	due.First = all[slices.IndexFunc(all, func(s hour.Span) bool { return s.Has(due.First) })].First
	l.purging.running = true
	o.background.Go(func() {
		err := o.deleteLoads(ctx, l, due, hours)
		o.post(ctx, func() error { return o.finishPurge(ctx, l, due, hours, err) })
	})
	return nil
}

// deleteLoads runs beside the owner's goroutine, which starts no job for these hours. They are those of the span that
// are ready and not yet purged.
func (o *owner) deleteLoads(ctx context.Context, l *schedule, span hour.Span, hours []hour.Hour) error {
	for _, out := range l.withdrawFrom {
		if err := out.Purge(ctx, span, hours); err != nil {
			return err
		}
	}
	for _, day := range byDay(hours) {
		err := o.dropPartitions(ctx, l, day)
		for _, name := range append([]string{l.Name}, o.progress.FormerNames[l.Name]...) { // Those do not change within a term.
			err = errors.Join(err, o.deleteLogs(name, day))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func byDay(hours []hour.Hour) (days [][]hour.Hour) {
	for i, h := range hours {
		if i == 0 || h.Day() != hours[i-1].Day() {
			days = append(days, nil)
		}
		days[len(days)-1] = append(days[len(days)-1], h)
	}
	return days
}

func (o *owner) deleteLogs(loader string, day []hour.Hour) error {
	dir := path.Dir(o.env.Names.LoadLog(loader, day[0], 0, 0))
	logs, err := store.ListOrNone(o.env.Store, dir)
	for i := 0; i < len(logs) && err == nil; i++ {
		stem, _, _ := strings.Cut(logs[i].Name(), ".")
		if h, notOurs := hour.Parse(stem); notOurs == nil && slices.Contains(day, h) {
			err = o.fence.Delete(path.Join(dir, logs[i].Name()))
		}
	}
	return err
}

// dropPartitions has a hive loader take some hours of one day out of the metastore, if it has ever tried to add them.
func (o *owner) dropPartitions(ctx context.Context, l *schedule, day []hour.Hour) error {
	if l.Type != config.Hive {
		return nil
	}
	var registered []hour.Hour
	for _, h := range day {
		if r, damaged, err := load[wire.Receipt](o.env, o.env.Names.Receipt(l.Name, h)); err != nil {
			return err
		} else if damaged || r != nil && r.State != wire.LoadPurged {
			registered = append(registered, h)
		}
	}
	if len(registered) == 0 {
		return nil
	}
	last := registered[len(registered)-1]
	m, err := o.catalog.Latest(last)
	if err != nil {
		return err
	}
	job := launcher.NewJob(o.env.Config, o.env.Source, o.env.Store, &l.Loader, m.Copy(o.env.Source.Name, last), "")
	job.Drop = registered
	_, err = o.launch(ctx, job, launcher.Watch{Log: io.Discard})
	return err
}

// finishPurge also empties the receipts' errors, since those end with what a job printed.
func (o *owner) finishPurge(ctx context.Context, l *schedule, span hour.Span, hours []hour.Hour, failure error) error {
	if l.purging = (purging{}); failure != nil {
		o.purgeFailed(l, failure)
		return nil
	}
	for _, h := range hours {
		r, err := o.receipt(l, h)
		if err != nil {
			return err
		} else if r.State == "" || r.State == wire.LoadPurged {
			continue
		}
		r.State, r.Digest, r.RetryAt, r.Rerun = wire.LoadPurged, "", time.Time{}, false
		for i := range r.Attempts {
			r.Attempts[i].Error, r.Attempts[i].Skipped, r.Attempts[i].Log = "", "", ""
		}
		if err := o.record(ctx, r); err != nil {
			return err
		}
		l.forget(h)
	}
	if len(hours) > 0 {
		o.env.Log.Info("loads purged", "loader", l.Name, "first", hours[0].String(), "last", hours[len(hours)-1].String())
	}
	o.progress.Purged[l.Name] = o.progress.Purged[l.Name].With(span)
	return o.saveProgress()
}
