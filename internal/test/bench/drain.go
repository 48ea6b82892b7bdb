package main

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/wire"
)

// pollEvery is a compromise: each look at the metrics costs the daemon a little.
const pollEvery = 250 * time.Millisecond

// drained is the outcome of running the daemon on a backlog.
type drained struct {
	cost            // Of all instances together.
	shares   []cost // Each instance's, with the records that it had committed when all were read.
	manifest *wire.Manifest
}

// drain runs instances until the backlog is read and theHour is good, and then stops them, which commits
// the tail. CPU time is for all of that. The wall clock and the broker's time leave out the wait between
// the last read and the verdict.
func (d *deployment) drain(ctx context.Context, b *backlog, instances int) (r drained, err error) {
	running := make([]*instance, instances)
	for n := range running {
		if running[n], err = d.start(ctx, importRoles); err != nil {
			return r, err
		}
		defer running[n].kill()
	}
	first := running[0]
	r.records, r.shares = b.sent.lines, make([]cost, instances)
	if err := first.await(pollEvery, func() (bool, error) { return r.allRead(running, b.inHour) }); err != nil {
		return r, err
	}
	read, err := first.usage()
	if err != nil {
		return r, err
	}
	if err := first.await(pollEvery, func() (bool, error) { return r.judged(d, b.inHour) }); err != nil {
		return r, err
	}
	judged, err := first.usage()
	if err != nil {
		return r, err
	}
	var stopping errgroup.Group
	for n, i := range running {
		stopping.Go(func() (err error) {
			r.shares[n].usage, err = i.stop()
			return err
		})
	}
	err = stopping.Wait()
	r.usage = r.shares[0].since(judged.since(read))
	r.cpu, r.peak = 0, 0
	for _, share := range r.shares {
		r.cpu, r.peak = r.cpu+share.cpu, r.peak+share.peak
	}
	return r, err
}

// allRead needs the commits too, because a partition shows no lag before its first fetch.
func (r *drained) allRead(running []*instance, inHour int64) (bool, error) {
	var allCommitted, allLag int64
	for n, i := range running {
		committed, lag, err := i.counters()
		if err != nil {
			return false, err
		}
		r.shares[n].records = committed
		allCommitted, allLag = allCommitted+committed, allLag+lag
	}
	return allCommitted >= inHour && allLag == 0, nil
}

func (r *drained) judged(d *deployment, inHour int64) (_ bool, err error) {
	if r.manifest, err = d.Latest(theHour); r.manifest == nil || r.manifest.Verdict() == event.Pending {
		return false, err
	}
	if m := r.manifest; m.Verdict() != event.Good || m.Stats.CountActual != inHour {
		return false, fmt.Errorf("the hour should be good with %d records, but has %+v and %+v", inHour, m.Stats, m.Checks)
	}
	return true, nil
}

// land drains a backlog, and checks the files.
func (d *deployment) land(ctx context.Context, b *backlog, instances int) (r drained, err error) {
	if r, err = d.drain(ctx, b, instances); err == nil {
		r.stored, err = verify(d.root(), b.sent)
	}
	return r, err
}

// landOnce is land for a caller that has no use for the files.
func landOnce(ctx context.Context, b *backlog, keys string, instances int) (drained, error) {
	d, err := newDeployment(b.topic, keys)
	if err != nil {
		return drained{}, err
	}
	defer d.remove()
	return d.land(ctx, b, instances)
}
