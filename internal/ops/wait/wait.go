// Package wait blocks until an hour is ready, good or loaded. It reads storage only.
package wait

import (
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

// Waiter waits for the hours of one source.
type Waiter struct {
	catalog.Catalog
	Config *config.Config
	Source *config.Source
}

// Wait polls until the hour reaches the goal, is purged, or expired fires. The goal is "ready", "good" or the name
// of one of the source's loaders. Wait calls changed with each new Result.State while it waits.
//
// It keeps waiting after a bad verdict or a failed load, since a revision or a rerun may follow. A storage error
// ends it only on the first poll.
func (w Waiter) Wait(ctx context.Context, h hour.Hour, goal string, expired <-chan time.Time, changed func(state string)) (Result, error) {
	var told string
	w.Catalog = catalog.ForPolling(w.Store, w.Names)
	for {
		result, err := w.look(h, goal)
		if err != nil && told == "" || result.Reached || result.Purged {
			return result, err
		}
		if err != nil {
			result.State = "cannot be read: " + err.Error()
		}
		if result.State != told {
			told = result.State
			changed(told)
		}
		select {
		case <-ctx.Done():
			return result, ctx.Err()
		case <-expired:
			return result, err
		case <-time.After(pollEvery):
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
	case !m.PurgedAt.IsZero():
		result.State, result.Purged = "was purged by retention", true
	case goal == config.WhenReady:
		if result.Reached, err = w.flagged(h, w.Source.Flags.Ready); result.Reached {
			result.State = "is ready"
		}
	case goal != config.WhenGood:
		result.Reached, result.State, err = w.loaded(m, w.Config.Loader(goal))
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

func (w Waiter) loaded(m *wire.Manifest, l *config.Loader) (reached bool, state string, err error) {
	r, err := w.Receipt(l.Name, m.Hour)
	switch {
	case l.When == config.WhenGood && m.Verdict() != event.Good:
		return false, fmt.Sprintf("is %s, and %s loads only good hours", m.Verdict(), l.Name), err
	case r.Loaded(m):
		return true, "is loaded by " + l.Name, nil
	case r == nil || r.State == wire.LoadSucceeded:
		return false, fmt.Sprintf("is not loaded: %s has not begun on its files", l.Name), err
	}
	return false, fmt.Sprintf("is not loaded: %s is in state %s", l.Name, r.State), nil
}
