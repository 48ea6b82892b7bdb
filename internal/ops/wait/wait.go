// Package wait blocks until hours are ready, good or loaded. It reads storage only.
package wait

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/wire"
)

// pollEvery is slow enough that hundreds of waiting jobs do not trouble a namenode.
const pollEvery = time.Second

// Result is where an hour stood at the last poll. `hourgate wait --json` prints it.
type Result struct {
	Source   string    `json:"source"`
	Hour     hour.Hour `json:"hour"`
	For      string    `json:"for"`
	Reached  bool      `json:"reached"`
	Revision int       `json:"revision,omitempty"`
	// State continues the sentence "the hour …".
	State  string `json:"state"`
	Purged bool   `json:"-"`
}

// Waiter looks at the hours of one source.
type Waiter struct {
	catalog.Catalog
	Config *config.Config
	Source *config.Source
}

// Wait polls until every hour of a span has reached the goal in every source, one is purged, or expired fires. The
// goal is "ready", "good" or the name of a loader of them all. It returns the results of its last pass, which stops at
// the first hour that has not reached the goal, and calls changed whenever that result is new.
//
// It keeps waiting after a bad verdict or a failed load, since a revision or a rerun may follow. A storage error
// ends it only on the first poll.
func Wait(ctx context.Context, waiters []Waiter, span hour.Span, goal string, expired <-chan time.Time, changed func(Result)) (results []Result, err error) {
	var looks []func() (Result, error)
	for _, w := range waiters {
		w.Catalog = catalog.ForPolling(w.Store, w.Names)
		for h := range span.All() {
			if l := w.Config.Loader(goal); l == nil || h == span.Last || h == l.SpanOf(h).Last {
				looks = append(looks, func() (Result, error) { return w.look(h, goal) })
			}
		}
	}
	var told Result
	for resumed := false; ; {
		result, err := looks[len(results)]()
		if result.Reached {
			if results = append(results, result); len(results) < len(looks) {
				continue
			} else if !resumed || len(looks) == 1 {
				return results, nil
			}
			results, resumed = nil, false // An hour may have turned bad while a later one was waited for.
			continue
		}
		if err != nil && told.State == "" || result.Purged {
			return append(results, result), err
		} else if err != nil {
			result.State = "cannot be read: " + err.Error()
		}
		if result.Source != told.Source || result.Hour != told.Hour || result.State != told.State {
			told = result
			changed(told)
		}
		select {
		case <-ctx.Done():
			return append(results, result), ctx.Err()
		case <-expired:
			return append(results, result), err
		case <-time.After(pollEvery):
			resumed = true
		}
	}
}

// look polls once. The manifest is written before the flags, so an hour counts as ready or good only once its
// flag files exist too.
func (w Waiter) look(h hour.Hour, goal string) (Result, error) {
	result := Result{Source: w.Source.Name, Hour: h, For: goal, State: "is not ready"}
	m, err := w.Latest(h)
	if m == nil {
		return result, err
	}
	result.Revision = m.Revision
	switch {
	case m.Purge != nil:
		result.State, result.Purged = "was purged by "+m.Purge.By, true
	case !m.PurgedAt.IsZero() && cmp.Or(w.Config.Loader(goal), &config.Loader{}).Retention == 0: // With a retention of its own, a loader may keep the hour.
		result.State, result.Purged = "was purged by retention", true
	case goal == config.WhenReady:
		if result.Reached, err = w.flagged(h, w.Source.Flags.Ready); result.Reached {
			result.State = "is ready"
		}
	case goal != config.WhenGood:
		err = w.loaded(&result, w.Config.Loader(goal))
	case m.Verdict() == event.Bad:
		result.State = "is bad, and may yet heal or be accepted"
	default:
		result.State = "is ready, and has no verdict yet"
		if m.Verdict() == event.Good {
			result.State = "has a good verdict, but not its flag; if that lasts, recheck the hour"
			if result.Reached, err = w.flagged(h, w.Source.Flags.Good); result.Reached {
				result.State = "is good"
			}
		}
	}
	return result, err
}

func (w Waiter) flagged(h hour.Hour, flags []string) (bool, error) {
	for _, flag := range flags {
		if _, err := w.Store.Stat(path.Join(w.Names.Raw(h), flag)); errors.Is(err, fs.ErrNotExist) {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
	return true, nil
}

func (w Waiter) loaded(result *Result, l *config.Loader) error {
	subject := "is"
	if l.Every == config.EveryDay {
		subject = "is in a day that is"
	}
	m, err := w.Input(l, result.Hour)
	if m == nil {
		result.State = subject + " not all ready"
		return err
	}
	r, err := w.Receipt(l.Name, m.Hour)
	switch {
	case m.Purge != nil, !m.PurgedAt.IsZero() && !r.Loaded(m):
		result.State, result.Purged = subject+" purged", true
	case l.HasExpired(m.Hour, time.Now()):
		result.State, result.Purged = fmt.Sprintf("%s past the retention of %s", subject, l.Name), true
	case l.When == config.WhenGood && m.Verdict() != event.Good:
		result.State = fmt.Sprintf("%s %s, and %s loads only good hours", subject, m.Verdict(), l.Name)
	case r.Loaded(m):
		result.State, result.Reached = "is loaded by "+l.Name, true
	case l.Precedes(m.Hour):
		return fmt.Errorf("loader %s never loads %s, since it begins at %s", l.Name, l.SpanOf(m.Hour), l.Since)
	case r == nil || r.State == wire.LoadSucceeded:
		result.State = fmt.Sprintf("is not loaded: %s has not begun on its files", l.Name)
	default:
		result.State = fmt.Sprintf("is not loaded: %s is in state %s", l.Name, r.State)
	}
	return err
}
