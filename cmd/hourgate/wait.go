package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"time"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// waitPoll is slow enough that hundreds of waiting jobs do not trouble a namenode.
const waitPoll = time.Second

// waited is the result of `wait`.
type waited struct {
	Source   string    `json:"source"`
	Hour     hour.Hour `json:"hour"`
	For      string    `json:"for"`
	Reached  bool      `json:"reached"`
	Revision int       `json:"revision,omitempty"`
	// State continues the sentence "the hour …".
	State  string `json:"state"`
	purged bool
}

func waitCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "wait SOURCE HOUR", Short: "Block until an hour is ready, good or loaded", Args: operands(2)}
	goal := cmd.Flags().String("for", config.WhenGood, "ready, good, or the name of a loader")
	timeoutText := cmd.Flags().String("timeout", "", "give up after `DURATION`, with exit 1; 0 looks once (default: never)")
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		h, err := hour.Parse(args[1])
		if err != nil {
			return err
		}
		var expired <-chan time.Time
		if *timeoutText != "" {
			timeout, err := config.ParseDuration(*timeoutText)
			if err != nil {
				return fmt.Errorf("--timeout: %w", err)
			}
			expired = time.After(timeout)
		}
		t, err := g.target(args[0], openRootToRead)
		if err != nil {
			return err
		}
		defer t.Store.Close()
		if *goal != config.WhenGood && *goal != config.WhenReady {
			if _, err := t.loader(*goal); err != nil {
				return fmt.Errorf("--for takes ready, good or a loader: %w", err)
			}
		}
		result, err := t.wait(cmd.Context(), h, *goal, expired)
		switch {
		case err != nil:
			return err
		case *asJSON:
			err = printJSON(result)
		case result.Reached || result.purged:
			show.Line(os.Stdout, "%s %s %s.", result.Source, h, result.State)
		default:
			show.Line(os.Stdout, "Timed out: %s %s %s. See: hourgate status %[1]s %[2]s", result.Source, h, result.State)
		}
		if !result.Reached {
			return cmp.Or(err, errNo)
		}
		return err
	}
	return cmd
}

// wait outlasts a bad verdict and a failed load, which a revision or a rerun may mend, and outages
// of storage after the first look.
func (t *target) wait(ctx context.Context, h hour.Hour, goal string, expired <-chan time.Time) (waited, error) {
	var told string
	for {
		result, err := t.look(h, goal)
		if err != nil && told == "" || result.Reached || result.purged {
			return result, err
		}
		if err != nil {
			result.State = "cannot be read: " + err.Error()
		}
		if result.State != told {
			told = result.State
			show.Line(os.Stderr, "Waiting: %s %s %s.", result.Source, h, told)
		}
		select {
		case <-ctx.Done():
			return result, ctx.Err()
		case <-expired:
			return result, err
		case <-time.After(waitPoll):
		}
	}
}

// look believes a manifest only once its flags stand, as a subscriber would find them.
func (t *target) look(h hour.Hour, goal string) (waited, error) {
	result := waited{Source: t.source.Name, Hour: h, For: goal, State: "is not ready"}
	m, err := t.Latest(h)
	if m == nil {
		return result, err
	}
	result.Revision = m.Revision
	switch {
	case !m.PurgedAt.IsZero():
		result.State, result.purged = "was purged by retention", true
	case goal == config.WhenReady:
		if result.Reached, err = t.flagged(h, t.source.Flags.Ready); result.Reached {
			result.State = "is ready"
		}
	case goal != config.WhenGood:
		result.Reached, result.State, err = t.loaded(m, t.config.Loader(goal))
	case m.Verdict() == event.Bad:
		result.State = "is bad, and may yet heal or be accepted"
	default:
		result.State = "is ready, and has no verdict yet"
		if m.Verdict() == event.Good {
			if result.Reached, err = t.flagged(h, t.source.Flags.Good); result.Reached {
				result.State = "is good"
			}
		}
	}
	return result, err
}

func (t *target) flagged(h hour.Hour, flags []string) (bool, error) {
	for _, flag := range flags {
		if _, err := t.Store.Stat(path.Join(t.Names.Raw(h), flag)); errors.Is(err, os.ErrNotExist) {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
	return true, nil
}

func (t *target) loaded(m *wire.Manifest, l *config.Loader) (reached bool, state string, err error) {
	r, err := t.Receipt(l.Name, m.Hour)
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
