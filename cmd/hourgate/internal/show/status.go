package show

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

var bases = map[event.Basis]string{
	event.Complete:  "nothing is known to be missing",
	event.Tolerance: "only tolerated holes remain",
	event.Deadline:  "the wait for a host or a hole was given up",
}

// Table prints a line an hour.
func Table(w io.Writer, sources ...*Source) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SOURCE\tHOUR\tSTATE\tREVISION\tRECORDS\tMISSING\tNOTES")
	for _, s := range sources {
		for _, h := range s.Hours {
			revision, missing, notes := "-", "-", h.WaitsFor[:min(1, len(h.WaitsFor)):min(1, len(h.WaitsFor))]
			if m := h.Manifest; m != nil {
				revision, missing = fmt.Sprint(m.Revision), fmt.Sprintf("%.2f%%", m.Stats.PercentMissing)
				for _, c := range m.Checks {
					if c.Status != event.Pass && c.Status != event.Skipped {
						notes = append(notes, fmt.Sprintf("%s: %s", c.Name, c.Status))
					}
				}
			}
			for _, load := range h.Loads {
				notes = append(notes, fmt.Sprintf("%s: %s", load.Loader, load.State))
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", s.Name, h.Hour, Safe(h.State), revision,
				humanize.Comma(h.Records), missing, Safe(strings.Join(notes, ", ")))
		}
	}
	_ = table.Flush()
	for _, s := range sources {
		warnings(w, s)
	}
}

// Details prints each hour in plain words.
func Details(w io.Writer, s *Source) {
	for _, h := range s.Hours {
		switch {
		case h.Manifest != nil:
			ready(w, h)
		case h.State == "open":
			Line(w, "%s %s is not ready; %s so far.", s.Name, h.Hour, words.Count(h.Records, "record"))
			for _, cause := range h.WaitsFor {
				Line(w, "  waits for: %s", cause)
			}
		default:
			Line(w, "%s %s is not ready, and the gate knows of no record in it.", s.Name, h.Hour)
		}
	}
	warnings(w, s)
}

func ready(w io.Writer, h Hour) {
	m := h.Manifest
	Line(w, "%s %s is %s (revision %d).", m.Source, m.Hour, m.Verdict(), m.Revision)
	Line(w, "  %s from %s in %s; %s missing, %s malformed.", words.Count(h.Records, "record"), words.Count(m.Stats.Hosts, "host"),
		words.Count(int64(len(m.Files)), "file"), humanize.Comma(m.Stats.CountMissing), humanize.Comma(m.Stats.CountMalformed))
	Line(w, "  Ready since %s: %s.", m.ReadyAt.UTC().Format(time.RFC3339), bases[m.Basis])
	for _, c := range m.Checks {
		Line(w, "  %-7s %-13s %s", c.Status, c.Name, c.Message)
	}
	if len(m.SilentHosts) > 0 {
		Line(w, "  Silent hosts: %s", strings.Join(m.SilentHosts, ", "))
	}
	if r := h.Revising; r != nil {
		Line(w, "  The next revision, with %s, is due at %s.", words.Count(r.Records, "late record"), r.Due.UTC().Format(time.RFC3339))
	}
	for _, load := range h.Loads {
		Line(w, "  Loader %s, revision %d: %s", load.Loader, load.Revision, outcome(load))
	}
	Line(w, "  Folder: %s", m.Path)
}

func outcome(load *wire.Receipt) string {
	if last := load.Last(); last != nil && last.Error != "" {
		return fmt.Sprintf("%s (%s)", load.State, last.Error)
	}
	return string(load.State)
}

func warnings(w io.Writer, s *Source) {
	if s.UpdatedAt.IsZero() {
		Line(w, "%s: no gate has written a status in this storage root yet.", s.Name)
	} else if s.Stale {
		Line(w, "%s: the status is stale: no gate has written it since %s.", s.Name, s.UpdatedAt.UTC().Format(time.RFC3339))
	}
	for _, problem := range s.Problems {
		Line(w, "%s: problem: %s", s.Name, problem)
	}
}
