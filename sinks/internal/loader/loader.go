// Package loader keeps each loader's receipts in step with the gate's manifests.
//
// It compares the two for an hour, and does what the difference calls for. An event, a scan, a retry
// and a finished job are only reasons to compare again, so any of them may be repeated or lost.
package loader

import (
	"context"
	"sync"
	"time"

	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/sinks/internal/launcher"
)

// Launch runs one attempt. It returns soon after ctx ends.
type Launch func(ctx context.Context, job launcher.Job, watch launcher.Watch) (launcher.Result, error)

// Loaders are the loaders of one source.
type Loaders struct {
	env     *role.Env
	launch  Launch
	metrics *metrics
	pace    pace
}

// pace is how long things wait. The wait before a retry doubles from the first to the longest. Each
// look is for reruns in the gate's status.
type pace struct{ firstRetry, longestRetry, scan, look time.Duration }

var (
	livePace  = pace{firstRetry: 30 * time.Second, longestRetry: 30 * time.Minute, scan: 10 * time.Minute, look: 2 * time.Second}
	wholePace = pace{firstRetry: 100 * time.Millisecond, longestRetry: time.Second}
)

func (p pace) retryAfter(failures int) time.Duration {
	return min(p.firstRetry<<min(failures-1, 16), p.longestRetry)
}

// New registers the metrics.
func New(env *role.Env, launch Launch) (*Loaders, error) {
	m, err := newMetrics(env.Metrics)
	if err != nil {
		return nil, err
	}
	l := &Loaders{env: env, launch: launch, metrics: m, pace: livePace}
	if env.Whole {
		l.pace = wholePace
	}
	return l, nil
}

// Follow loads hours as they come, until ctx ends. Then it kills the jobs.
func (l *Loaders) Follow(ctx context.Context) {
	l.env.Keep(ctx, role.Sinks, "loaders", l.follow)
}

func (l *Loaders) follow(ctx context.Context, task *role.Task) error {
	o, err := l.claim(ctx)
	if err != nil {
		return err
	}
	defer o.close()
	p, err := o.loadProgress(ctx)
	if err != nil {
		return err
	}

	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	wakes, from := make(chan wake, 256), p.Events
	watching.Go(func() { l.watch(ctx, from, wakes) })

	var nextScan, nextLook time.Time
	for ctx.Err() == nil {
		// What cannot be read is tried again without giving up ownership, which would kill the jobs.
		var trouble error
		if !time.Now().Before(nextScan) {
			if trouble = o.scan(p); trouble == nil {
				nextScan = time.Now().Add(l.pace.scan)
			}
		}
		if trouble == nil && !time.Now().Before(nextLook) {
			var status *wire.Status
			if status, trouble = o.catalog.Status(); status != nil {
				if err := o.takeReruns(ctx, p, status.Outcomes); err != nil {
					return err
				}
			}
			nextLook = time.Now().Add(l.pace.look)
		}
		unread, err := o.step(ctx)
		if err == nil && trouble == nil {
			err = o.saveProgress(p)
		}
		if err != nil {
			return err
		}
		if trouble == nil {
			trouble = unread
		}
		if trouble != nil {
			task.Failed(ctx, trouble)
		} else {
			task.Working()
		}

		select {
		case <-ctx.Done():
		case <-time.After(min(o.idleFor(), time.Until(nextScan), time.Until(nextLook))):
		case w := <-wakes:
			o.wake(p, w)
			for range len(wakes) {
				o.wake(p, <-wakes)
			}
		case n := <-o.news:
			if err := o.hear(ctx, n); err != nil {
				return err
			}
		}
	}
	return nil
}

// Finish loads every hour of a source that will get no more, and returns when nothing is left to
// try or ctx ends.
func (l *Loaders) Finish(ctx context.Context) error {
	if err := l.loadAll(ctx); ctx.Err() == nil {
		return err
	}
	return nil
}

func (l *Loaders) loadAll(ctx context.Context) error {
	o, err := l.claim(ctx)
	if err != nil {
		return err
	}
	defer o.close()
	entries, err := o.catalog.All()
	if err != nil {
		return err
	}
	for _, e := range entries {
		o.stale[e.Hour] = true
	}
	for {
		unread, err := o.step(ctx)
		if err == nil {
			err = unread
		}
		if _, busy := o.oldestOpen(); err != nil || !busy {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(o.idleFor()):
		case n := <-o.news:
			if err := o.hear(ctx, n); err != nil {
				return err
			}
		}
	}
}
