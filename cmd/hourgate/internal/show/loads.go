package show

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hourgate/hourgate/internal/ops/report"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// loads prints each loader's present state. The attempts that led to it come later.
func loads(w io.Writer, h report.Hour) {
	for _, load := range h.Loaders {
		name := load.Loader
		if load.Day != "" {
			name += " (day " + load.Day + ")"
		}
		switch at := slices.IndexFunc(h.Loads, func(r *wire.Receipt) bool { return r.Loader == load.Loader }); {
		case load.State == report.LoadHeld:
			Line(w, "  Loader %s %s.", name, load.Detail)
		case at < 0 || h.Loads[at].State != load.State:
			Line(w, "  Loader %s: %s (%s)", name, load.State, load.Detail)
		default:
			Line(w, "  Loader %s, revision %d: %s", name, h.Loads[at].Revision, outcome(load, h.Loads[at]))
			for _, warning := range h.Loads[at].Warnings() {
				Line(w, "    warning: %s", warning)
			}
		}
		if load.Next != nil {
			step(w, "    ", *load.Next)
		}
	}
}

func outcome(load report.Load, receipt *wire.Receipt) string {
	text := string(load.State)
	if load.State == wire.LoadRetrying {
		text += " at " + instant(receipt.RetryAt)
	}
	if last := receipt.Last(); last != nil && load.State == wire.LoadSucceeded {
		text += counted(last.Counts)
	} else if load.Detail != "" {
		text += " (" + load.Detail + ")"
	}
	return text
}

// counted spells what refine has written and what it has left out. Other loaders count no rows.
func counted(counts map[string]int64) string {
	rows, refined := counts["rows"]
	if !refined {
		return ""
	}
	parts := []string{words.Count(rows, "row")}
	for _, c := range []struct{ figure, noun, fate string }{
		{"duplicates", "duplicate", "dropped"}, {"excluded", "record", "excluded"},
		{"malformed", "malformed line", "dropped"}, {"odd", "value", "made NULL"},
	} {
		if n := counts[c.figure]; n > 0 {
			parts = append(parts, words.Count(n, c.noun)+" "+c.fate)
		}
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// note is a load's part of a line in the table of hours.
func note(load report.Load) string {
	text := fmt.Sprintf("%s: %s", load.Loader, load.State)
	if n := load.Warnings; n > 0 {
		text += " with " + words.Count(int64(n), "warning")
	}
	return text
}

// latestLoadWarnings spells out the warnings of each loader's latest hour. Earlier hours mostly have the same.
func latestLoadWarnings(w io.Writer, s *report.Source) {
	latest := map[string]*wire.Receipt{}
	for _, h := range s.Hours {
		for _, load := range h.Loads {
			if known := latest[load.Loader]; load.State == wire.LoadSucceeded && (known == nil || known.Hour < load.Hour) {
				latest[load.Loader] = load
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(latest)) {
		for _, warning := range latest[name].Warnings() {
			Line(w, "%s %s: warning from loader %s: %s", s.Name, latest[name].Hour, name, warning)
		}
	}
}

func attempts(w io.Writer, loads []*wire.Receipt) {
	var rows [][]string
	for _, load := range loads {
		for _, a := range load.Attempts {
			took := "-"
			if !a.Ended.IsZero() {
				took = a.Ended.Sub(a.Started).Round(100 * time.Millisecond).String()
			}
			rows = append(rows, []string{
				load.Loader, fmt.Sprint(a.Revision), fmt.Sprint(a.Number), instant(a.Started), took, string(a.State), cmp.Or(a.JobID, "-"), a.Log,
			})
		}
	}
	section(w, "LOADER\tREVISION\tATTEMPT\tSTARTED\tTOOK\tRESULT\tJOB\tLOG", rows)
}
