package attention

import (
	"fmt"
	"time"

	"github.com/hourgate/hourgate/internal/ops/report"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// loadStartsIn is how long a load may be due before it starts. It allows for a takeover.
const loadStartsIn = time.Minute

const nobodyLoads = "no instance runs the loaders"

func (in inspection) loads() []Item {
	var all []report.Load // The newest first.
	var busyUntil time.Time
	for _, s := range in.newestFirst(func(report.Summary) bool { return true }) {
		for _, load := range s.Loaders {
			if s.Hour == load.Span.Last { // A day's load counts once.
				all = append(all, load)
			}
			if load.BusyUntil.After(busyUntil) {
				busyUntil = load.BusyUntil
			}
		}
	}
	// Storage does not say who runs the loaders. But if work is due, and no receipt shows any being done, nobody does.
	idle := in.now.Sub(busyUntil) > loadStartsIn
	kindOf := func(load report.Load) Kind {
		switch late := !load.Due.IsZero() && in.now.Sub(load.Due) > loadStartsIn; {
		case load.Never != "":
			return problem
		case late && idle:
			return noLoaders
		case load.State == wire.LoadFailed, load.State == wire.LoadRetrying:
			return failedLoad
		case load.State == report.LoadUnknown:
			return damaged
		case late:
			return slowLoad
		}
		return ""
	}
	var items []Item
	for _, loads := range groupBy(all, func(_ int, load report.Load) string {
		if kind := kindOf(load); kind == noLoaders || kind == "" {
			return string(kind)
		}
		return fmt.Sprint(kindOf(load), load.Loader, load.State == wire.LoadFailed, load.Never)
	}) {
		if kind := kindOf(loads[0]); kind != "" {
			items = append(items, in.aboutLoads(kind, loads))
		}
	}
	return items
}

func (in inspection) aboutLoads(kind Kind, loads []report.Load) Item {
	item, newest := Item{Kind: kind, Count: int64(len(loads))}, loads[0]
	due := in.now
	for _, load := range loads {
		if item.Hours = item.Hours.With(load.Span); len(loads) > 1 {
			item.Details = append(item.Details, fmt.Sprintf("%s: %s %s: %s", load.Span, load.Loader, load.State, load.Detail))
		}
		if load.Due.Before(due) {
			due = load.Due
		}
	}
	count := words.Count(item.Count, "load")
	item.Next = in.look("See the attempts and their logs", newest.Span.Last.String())
	rerun := in.Commands.Each("Once the cause is mended, load again", []string{"rerun", newest.Loader, in.name}, item.Hours)
	switch {
	case kind == noLoaders:
		item.Critical, item.cause, item.Next = true, nobodyLoads, in.startLoaders()
		item.Text = fmt.Sprintf("%s: %s left to do, the oldest for %s", nobodyLoads, count, duration(in.now.Sub(due)))
	case kind == problem:
		item.Critical, item.Text = true, fmt.Sprintf("loader %s cannot run: it %s", newest.Loader, newest.Detail)
		item.Next = []report.Step{in.Commands.Each("Have that loader load them, once its since and retention allow it", []string{"rerun", newest.Never, in.name}, item.Hours)}
	case kind == damaged:
		item.Critical, item.Text, item.Next = true, fmt.Sprintf("a receipt of loader %s is damaged: %s", newest.Loader, newest.Detail), []report.Step{rerun}
	case newest.State == wire.LoadFailed:
		item.Critical, item.Text = true, fmt.Sprintf("loader %s failed, and has no retries left: %s", newest.Loader, newest.Detail)
		item.Next = append(item.Next, rerun)
	case kind == failedLoad:
		item.Text = fmt.Sprintf("loader %s failed, and will try again: %s", newest.Loader, newest.Detail)
	default:
		item.Text = fmt.Sprintf("loader %s is behind: %s left to do, the oldest for %s", newest.Loader, count, duration(in.now.Sub(due)))
		item.Next = in.look("See which hours are loading. If the backlog grows, raise the loader's concurrency")
	}
	return item
}

func (f Finder) startLoaders() []report.Step {
	return []report.Step{f.start("Start an instance with the sinks role", "sinks")}
}
