package loader

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/fence"
	"github.com/hourgate/hourgate/internal/wire"
)

// judgement is what the gate has decided about an hour.
type judgement struct {
	latest *wire.Manifest
	// bad is the last verdict given. It outlasts a revision whose checks are still running.
	bad bool
}

func (s judgement) purged() bool { return s.latest != nil && !s.latest.PurgedAt.IsZero() }

func (s judgement) forbids(l *schedule) bool {
	return s.purged() || s.bad && l.When != config.WhenReady
}

func (s judgement) allows(l *schedule) bool {
	return s.latest.Verdict() == event.Good || l.When == config.WhenReady
}

func (o *owner) judgement(h hour.Hour) (judgement, error) {
	latest, err := o.catalog.Latest(h)
	judged := latest
	for err == nil && judged != nil && judged.Verdict() == event.Pending {
		judged, err = o.catalog.Manifest(h, judged.Revision-1)
	}
	return judgement{latest: latest, bad: judged != nil && judged.Verdict() == event.Bad}, err
}

// read returns one receipt for each schedule, blank if it has none, or no receipts if the hour is not ready.
func (o *owner) read(h hour.Hour) (judgement, []*wire.Receipt, error) {
	s, err := o.judgement(h)
	if err != nil || s.latest == nil {
		return s, nil, err
	}
	receipts := make([]*wire.Receipt, len(o.schedules))
	for i, l := range o.schedules {
		if receipts[i], err = o.receipt(l, h); err != nil {
			return s, nil, err
		}
	}
	return s, receipts, nil
}

// whyInterrupted explains the states in which a receipt can be found though no job runs.
var whyInterrupted = map[wire.LoadState]string{
	wire.LoadRunning: "the instance that ran it stopped, or handed the source on",
	receiptLost:      "its receipt was lost or damaged",
}

// reconcile decides what one loader does about one hour. All has every loader's receipt.
func (o *owner) reconcile(ctx context.Context, l *schedule, s judgement, r *wire.Receipt, all []*wire.Receipt) error {
	h, m := r.Hour, s.latest
	if j := l.running[h]; j != nil {
		// A job for an older good revision may finish, or a trickle of late records would starve a
		// slow loader. The hour is compared again when it ends.
		if s.forbids(l) {
			j.kill()
		}
		return nil
	}
	delete(l.waiting, h)
	delete(l.gaveUp, h)
	delete(l.loaded, h)
	if why, ended := whyInterrupted[r.State]; ended {
		interrupt(r, why)
		if err := o.record(ctx, r); err != nil {
			return err
		}
	}

	tried := r.Last() != nil
	switch {
	case s.purged() && (r.State == wire.LoadRetrying || r.State == wire.LoadQueued):
		r.State, r.RetryAt, r.Rerun = wire.LoadWithdrawn, time.Time{}, false
		return o.record(ctx, r)
	case s.purged():
	case s.forbids(l) && tried && r.State != wire.LoadWithdrawn:
		return o.withdraw(ctx, l, r, m.Revision)
	case !s.allows(l), h < l.first && !tried && !r.Rerun, r.Skipped(m):
	case r.Loaded(m):
		l.loaded[h] = true
	case r.GaveUp(m):
		l.gaveUp[h] = true
	case slices.ContainsFunc(all, func(first *wire.Receipt) bool { return slices.Contains(l.After, first.Loader) && !first.Loaded(m) }):
		// The hour is compared again when that loader's job ends.
	case !r.Rerun && r.Revision == m.Revision && time.Now().Before(r.RetryAt):
		l.waiting[h] = r.RetryAt
	case l.room() <= 0:
		l.waiting[h] = time.Now()
	default:
		if superseded, err := o.isSuperseded(m, r); superseded || err != nil {
			return err
		}
		return o.start(ctx, l, m, r)
	}
	return nil
}

// isSuperseded reports whether the hour has a later revision than its latest manifest. Either that one
// is being published, or its manifest is lost. The next event brings the hour back in both cases.
func (o *owner) isSuperseded(m *wire.Manifest, r *wire.Receipt) (bool, error) {
	inTable, err := o.catalog.TableRevision(m.Hour)
	if err != nil {
		return false, err
	}
	later := max(r.Revision, inTable)
	if later > m.Revision {
		o.env.Log.Warn("not loading: a later revision has no manifest yet; if that lasts, recheck the hour", "hour", m.Hour.String(), "revision", later)
	}
	return later > m.Revision, nil
}

// errNotWithdrawn does not end the term, so that a catalog that is down stops no other loader.
var errNotWithdrawn = errors.New("cannot withdraw the bad hour")

// withdraw lowers the flag whatever the receipt says: a crash may have come between publishing and
// recording it, and a failed reload leaves the older output in place.
func (o *owner) withdraw(ctx context.Context, l *schedule, r *wire.Receipt, revision int) error {
	r.Digest = "" // If the hour is good again by the time that this is finished, it must be loaded again.
	c, err := o.change(ctx, r, revision)
	if err != nil {
		return err
	}
	if err := l.withdraw(ctx, c); errors.Is(err, fence.ErrLost) {
		return err
	} else if err != nil {
		return fmt.Errorf("loader %s %w %s: %w", l.Name, errNotWithdrawn, r.Hour, err)
	}
	o.env.Log.Warn("load withdrawn: the hour has turned bad", "loader", l.Name, "hour", r.Hour.String())
	r.State, r.RetryAt = wire.LoadWithdrawn, time.Time{}
	return o.record(ctx, r)
}
