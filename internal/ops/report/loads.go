package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// A loader's present state is that of a receipt, or one of these.
const (
	// LoadWaiting means that the loader has work to do on the hour, and has not begun it.
	LoadWaiting wire.LoadState = "waiting"
	// LoadHeld means that it may not run yet.
	LoadHeld wire.LoadState = "held"
	// LoadNotDue means that it owes the hour nothing.
	LoadNotDue wire.LoadState = "not-due"
	// LoadUnknown means that its receipt is damaged.
	LoadUnknown wire.LoadState = "unknown"
)

// Load is one loader's present state on an hour. A receipt alone does not give it: the hour may have changed
// since, or the loader may never have run.
type Load struct {
	Loader string         `json:"loader"`
	State  wire.LoadState `json:"state"`
	// Day is set for a loader of whole days.
	Day string `json:"day,omitempty"`
	// Detail says why, or gives the last attempt's error or warning.
	Detail   string `json:"detail,omitempty"`
	Warnings int    `json:"warnings,omitempty"`
	Next     *Step  `json:"next,omitempty"`

	// Span is the hours that are loaded together.
	Span hour.Span `json:"-"`
	// After names the loaders that hold this one back.
	After []string `json:"-"`
	// Never names one of those that will not load these hours unless it is told to.
	Never string `json:"-"`
	// Due is when work that has not begun could have. It is zero if there is none.
	Due time.Time `json:"-"`
	// BusyUntil is the latest time at which the receipt shows the loaders at work. For a running job that is
	// when the owner's next heartbeat is overdue, or else when its timeout would end it.
	BusyUntil time.Time `json:"-"`
}

// work is one loader's job for an hour or a day.
type work struct {
	loader   *config.Loader
	span     hour.Span
	first    *hour.Hour // Where the loader began, if that limits it.
	input    *input
	receipt  *receipt
	progress *wire.LoadProgress
}

// endedAs reports whether the last attempt ended in a state, on exactly the present files.
func (w *work) endedAs(state wire.LoadState) bool {
	return w != nil && w.input != nil && w.receipt != nil && !w.receipt.rerun && w.receipt.State == state && w.receipt.digest == w.input.digest
}

// present follows the order in which the loaders themselves decide what to do about an hour.
func (w *work) present(all map[string]map[hour.Hour]*work, reader Reader) Load {
	load, r := Load{Loader: w.loader.Name, Span: w.span}, w.receipt
	if isDaily(*w.loader) {
		load.Day = w.span.String()
	}
	if r == nil {
		r = &receipt{}
	}
	if load.BusyUntil = r.changedAt; r.State == wire.LoadRunning {
		if load.BusyUntil = r.changedAt.Add(w.loader.Timeout); !w.progress.AliveAt.IsZero() {
			load.BusyUntil = later(r.changedAt, w.progress.AliveAt).Add(2 * wire.LoadHeartbeat)
		}
	}
	is := func(state wire.LoadState, detail string) Load {
		if load.State, load.Detail = state, detail; state == wire.LoadSucceeded {
			load.Warnings = r.Warnings
		}
		return load
	}
	rerun := func(purpose string) *Step {
		return new(reader.Commands.Step(purpose, "rerun", w.loader.Name, reader.source.Name, w.span.String()))
	}
	switch excuse := w.excuse(); {
	case r.State == LoadUnknown:
		load.Next = rerun("Load it again")
		return is(LoadUnknown, r.message)
	case r.State == wire.LoadRunning:
		load.Due = load.BusyUntil
		return is(r.State, "since "+words.Second(r.changedAt.Unix()))
	case r.State == wire.LoadPurged && !r.rerun:
		return is(r.State, "its output and logs were deleted")
	case excuse != "" && r.State == wire.LoadSucceeded:
		return is(r.State, r.message)
	case excuse != "":
		return is(LoadNotDue, excuse)
	case w.precedesFirst():
		load.Next = rerun("Load it all the same")
		return is(LoadNotDue, "the loader began at "+w.first.String())
	case w.input == nil:
		return is(LoadHeld, "waits until every hour that it loads is ready and can be read")
	case w.loader.When != config.WhenReady && w.input.verdict == event.Bad && r.State == wire.LoadWithdrawn:
		return is(r.State, "the "+w.loader.Every+" turned bad")
	case w.loader.When != config.WhenReady && w.input.verdict == event.Bad && r.State == wire.LoadSucceeded:
		load.Due = w.input.changedAt
		return is(LoadWaiting, "the "+w.loader.Every+" turned bad, and its output has yet to be withdrawn")
	case w.endedAs(wire.LoadSucceeded), w.endedAs(wire.LoadSkipped):
		return is(r.State, r.message)
	case w.loader.When != config.WhenReady && w.input.verdict != event.Good:
		return is(LoadHeld, "waits until the "+w.loader.Every+" is good")
	case w.endedAs(wire.LoadFailed) && r.Revision == w.input.revision:
		load.Next = rerun("Once the job is mended, run it again")
		return is(r.State, r.message)
	}
	if load.After, load.Due = w.heldBy(all); load.After != nil {
		for _, name := range load.After {
			for h := range w.span.All() {
				if first := all[name][h]; first.isNeverLoaded() {
					load.Never = name
					return is(LoadHeld, fmt.Sprintf("waits for %s, which does not load %s: %s", name, first.span, first.present(all, reader).Detail))
				}
			}
		}
		return is(LoadHeld, fmt.Sprintf("waits until %s has succeeded", strings.Join(load.After, " and ")))
	}
	switch {
	case r.rerun:
		load.Due = later(load.Due, r.changedAt)
		return is(wire.LoadQueued, "an operator has asked for another run")
	case r.State == wire.LoadRetrying:
		load.Due = later(load.Due, r.retryAt)
		return is(r.State, r.message)
	case w.receipt == nil:
		return is(LoadWaiting, "it has not started")
	}
	return is(LoadWaiting, fmt.Sprintf("it has yet to load the present files; its last run was on revision %d", r.Revision))
}

func (w *work) precedesFirst() bool {
	return w.first != nil && w.span.Last < *w.first && w.receipt == nil
}

// isNeverLoaded reports whether the hours are not loaded, and would stay so without an operator.
func (w *work) isNeverLoaded() bool {
	return w != nil && !w.endedAs(wire.LoadSucceeded) &&
		(w.excuse() != "" || w.precedesFirst() || w.receipt != nil && w.receipt.State == wire.LoadPurged && !w.receipt.rerun)
}

// excuse says why the loader owes these hours nothing, if that is so.
func (w *work) excuse() string {
	switch {
	case w.input != nil && w.input.purged:
		return "the records are purged"
	case w.loader.Precedes(w.span.First):
		return "the loader has since: " + w.loader.Since.String()
	case w.loader.HasExpired(w.span.Last, time.Now()):
		return "it is past the loader's retention"
	}
	return ""
}

// heldBy returns the loaders that must succeed first. If there are none, it returns when the job could have begun.
func (w *work) heldBy(all map[string]map[hour.Hour]*work) (names []string, free time.Time) {
	free = later(w.input.changedAt, w.progress.Added[w.loader.Name])
	for _, name := range w.loader.After {
		for h := range w.span.All() {
			first := all[name][h]
			if first.endedAs(wire.LoadSucceeded) {
				free = later(free, first.receipt.changedAt)
			} else if first != nil && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	if names != nil {
		return names, time.Time{}
	}
	return nil, free
}

// Gist is an error's first and last line, which is where most programs put the cause. The log has the rest.
func Gist(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if len(lines) == 1 {
		return fmt.Sprintf("%.400s", lines[0])
	}
	return fmt.Sprintf("%.200s … %.200s", lines[0], strings.TrimSpace(lines[len(lines)-1]))
}
