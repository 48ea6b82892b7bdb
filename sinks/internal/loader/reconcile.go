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
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/fence"
	"github.com/hourgate/hourgate/internal/wire"
)

// judgement is what the gate has decided about the hours of one load.
type judgement struct {
	// hours has the latest revision of each, and latest is what the job is given. Both are nil until all are ready.
	hours  []*wire.Manifest
	latest *wire.Manifest
	// bad says that the last verdict on one of them was. It outlasts a revision whose checks are still running.
	bad bool
}

// over reports whether the loader will never load these hours again.
func (s judgement) over(l *schedule) bool {
	return s.latest != nil && (!s.latest.PurgedAt.IsZero() || l.HasExpired(s.latest.Hour, time.Now()))
}

func (s judgement) forbids(l *schedule) bool { return s.over(l) || s.isBadFor(l) }

func (s judgement) isBadFor(l *schedule) bool { return s.bad && l.When != config.WhenReady }

func (s judgement) allows(l *schedule) bool {
	return (s.latest.Verdict() == event.Good || l.When == config.WhenReady) && !l.Precedes(s.latest.Hour)
}

func (o *owner) judgement(span hour.Span) (s judgement, err error) {
	if s.hours, err = o.catalog.Whole(span); s.hours == nil {
		return s, err
	}
	s.latest = catalog.Together(s.hours)
	for _, m := range s.hours {
		judged, err := o.catalog.Judged(m)
		if err != nil {
			return s, err
		}
		s.bad = s.bad || judged != nil && judged.Verdict() == event.Bad && judged.PurgedAt.IsZero()
	}
	return s, nil
}

// postponedError does not end the term, so that a file that cannot be read, or a catalog that is down, stops no
// other work.
type postponedError struct{ error }

func (e postponedError) Unwrap() error { return e.error }

// compare reconciles an hour, or a day, for each loader that loads such a span.
func (o *owner) compare(ctx context.Context, span hour.Span) (postponed error) {
	loaders := slices.DeleteFunc(slices.Clone(o.schedules), func(l *schedule) bool { return l.SpanOf(span.Last) != span })
	if len(loaders) == 0 {
		return nil
	}
	s, err := o.judgement(span)
	if err != nil {
		return postponedError{err}
	} else if s.latest == nil {
		return nil
	}
	for _, l := range loaders {
		if r, err := o.receipt(l, span.Last); err != nil {
			postponed = postponedError{err}
		} else if err := o.reconcile(ctx, l, s, r); errors.As(err, new(postponedError)) {
			postponed = err
		} else if err != nil {
			return err
		}
	}
	return postponed
}

// whyInterrupted explains the states in which a receipt can be found though no job runs.
var whyInterrupted = map[wire.LoadState]string{
	wire.LoadRunning: "the instance that ran it stopped, or handed the source on",
	receiptLost:      "its receipt was lost or damaged",
}

// reconcile decides what one loader does about one hour or day.
func (o *owner) reconcile(ctx context.Context, l *schedule, s judgement, r *wire.Receipt) error {
	h, m := r.Hour, s.latest
	if j := l.running[h]; j != nil {
		// A job for an older good revision may finish, or a trickle of late records would starve a
		// slow loader. The hour is compared again when it ends.
		if s.forbids(l) {
			j.kill()
		}
		return nil
	}
	l.forget(h)
	if why, ended := whyInterrupted[r.State]; ended {
		interrupt(r, why)
		if err := o.record(ctx, r); err != nil {
			return err
		}
	}

	tried := r.Last() != nil
	switch {
	case r.State == wire.LoadPurged: // Only a rerun loads it again.
	case s.isBadFor(l) && (tried || r.Rerun) && r.State != wire.LoadWithdrawn:
		return o.withdraw(ctx, l, r, m.Revision)
	case s.over(l) && (r.State == wire.LoadRetrying || r.State == wire.LoadQueued):
		r.State, r.RetryAt, r.Rerun = wire.LoadWithdrawn, time.Time{}, false
		return o.record(ctx, r)
	case s.over(l), !s.allows(l), h < l.first && !tried && !r.Rerun, r.Skipped(m):
	case r.Loaded(m):
		l.loaded[h] = true
	case r.GaveUp(m):
		l.gaveUp[h] = true
	default:
		return o.startOrWait(ctx, l, s, r)
	}
	return nil
}

func (o *owner) startOrWait(ctx context.Context, l *schedule, s judgement, r *wire.Receipt) error {
	switch done, err := o.earlierLoadersDone(l, s); {
	case err != nil:
		return postponedError{err}
	case !done: // The hour is compared again when the other loader's job ends.
	case !r.Rerun && r.IsAbout(s.latest) && time.Now().Before(r.RetryAt):
		l.waiting[r.Hour] = r.RetryAt
	case l.room() <= 0:
		l.waiting[r.Hour] = time.Now()
	default:
		if superseded, err := o.isSuperseded(s, r); superseded || err != nil {
			return err
		}
		return o.start(ctx, l, s.latest, r)
	}
	return nil
}

// earlierLoadersDone reports whether each loader in After has loaded the present files.
func (o *owner) earlierLoadersDone(l *schedule, s judgement) (bool, error) {
	for _, name := range l.After {
		inputs := s.hours
		if o.env.Config.Loader(name).Every == config.EveryDay {
			inputs = []*wire.Manifest{s.latest}
		}
		for _, m := range slices.Backward(inputs) {
			if r, _, err := load[wire.Receipt](o.env, o.env.Names.Receipt(name, m.Hour)); !r.Loaded(m) {
				return false, err
			}
		}
	}
	return true, nil
}

// isSuperseded reports whether an hour has a later revision than its latest manifest. Either that one
// is being published, or its manifest is lost. The next event brings the hour back in both cases.
func (o *owner) isSuperseded(s judgement, r *wire.Receipt) (bool, error) {
	for _, m := range s.hours {
		later, err := o.catalog.TableRevision(m.Hour)
		if err != nil {
			return false, err
		} else if m.Hour == r.Hour {
			later = max(later, r.Revision)
		}
		if later > m.Revision {
			o.env.Log.Warn("not loading: a later revision has no manifest yet; if that lasts, recheck the hour", "hour", m.Hour.String(), "revision", later)
			return true, nil
		}
	}
	return false, nil
}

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
		return postponedError{fmt.Errorf("loader %s cannot withdraw the bad hour %s: %w", l.Name, r.Hour, err)}
	}
	o.env.Log.Warn("load withdrawn: the hour has turned bad", "loader", l.Name, "hour", r.Hour.String())
	r.State, r.RetryAt = wire.LoadWithdrawn, time.Time{}
	return o.record(ctx, r)
}
