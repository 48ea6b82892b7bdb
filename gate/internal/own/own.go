// Package own runs the user's own checks, each attempt of a query or a command in a child process.
package own

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unicode"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

const (
	firstBackoff = time.Second
	maxBackoff   = 30 * time.Second
	// These are in bytes. An event carries every check's message.
	maxQuoted  = 300
	maxMessage = 1000
)

// finding is what an attempt that ran to its end found: rows or lines, and the first few of them.
type finding struct {
	noun  string
	count int
	first []string
}

// Run returns one result for each of the source's own checks, on a revision that is published.
func Run(ctx context.Context, env *role.Env, m *wire.Manifest) (results []event.Check) {
	for _, c := range env.Source.Checks.Own {
		results = append(results, run(ctx, env, c, m))
	}
	return results
}

func run(ctx context.Context, env *role.Env, c config.OwnCheck, m *wire.Manifest) event.Check {
	for attempt, backoff := 1, firstBackoff; ; attempt, backoff = attempt+1, min(2*backoff, maxBackoff) {
		result, err := try(ctx, env, c, m)
		if err == nil {
			return result
		}
		if attempt > c.Retries || ctx.Err() != nil {
			message := "no result after " + words.Count(int64(attempt), "attempt") + ": " + err.Error()
			return event.Check{Name: c.Name, Status: event.Error, Message: oneLine(message, maxMessage)}
		}
		// The error stays out of the log: it may quote whatever the check read.
		env.Log.Warn("a check erred, and will run again", "check", c.Name, "hour", m.Hour, "revision", m.Revision, "attempt", attempt)
		select {
		case <-ctx.Done():
		case <-time.After(backoff):
		}
	}
}

func try(ctx context.Context, env *role.Env, c config.OwnCheck, m *wire.Manifest) (event.Check, error) {
	var found finding
	var err error
	switch {
	case c.Prometheus != "":
		return runCounter(ctx, env, c, m)
	case len(c.Command) > 0:
		found, err = runCommand(ctx, env, c, m)
	default:
		found, err = runQuery(ctx, env, c, m)
	}
	return found.result(c.Name), err
}

func (f finding) result(name string) event.Check {
	if f.count == 0 {
		return event.Check{Name: name, Status: event.Pass, Message: "no " + f.noun + "s"}
	}
	var quoted []string
	for _, item := range f.first {
		quoted = append(quoted, cmp.Or(oneLine(item, maxQuoted), "(blank)"))
	}
	message := words.Count(int64(f.count), f.noun) + ": " + words.Some(quoted, f.count, "; ")
	return event.Check{Name: name, Status: event.Fail, Value: float64(f.count), Message: oneLine(message, maxMessage)}
}

// oneLine returns valid text with no control characters, cut to a number of bytes.
func oneLine(text string, limit int) string {
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text))
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("...")], "") + "..."
}
