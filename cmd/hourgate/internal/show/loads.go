package show

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/hourgate/hourgate/internal/report"
	"github.com/hourgate/hourgate/internal/wire"
)

func loads(w io.Writer, h report.Hour) {
	for _, load := range h.Loads {
		Line(w, "  Loader %s, revision %d: %s", load.Loader, load.Revision, outcome(load))
	}
	for _, wait := range h.LoadsWait {
		Line(w, "  %s", wait)
	}
}

func outcome(load *wire.Receipt) string {
	text := string(load.State)
	if load.State == wire.LoadRetrying {
		text += " at " + instant(load.RetryAt)
	}
	if last := load.Last(); last != nil && last.Error+last.Skipped != "" {
		text += " (" + gist(last.Error+last.Skipped) + ")"
	}
	return text
}

// gist is an error's first and last line, which is where most programs put the cause. The log has the rest.
func gist(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if len(lines) == 1 {
		return fmt.Sprintf("%.400s", lines[0])
	}
	return fmt.Sprintf("%.200s … %.200s", lines[0], strings.TrimSpace(lines[len(lines)-1]))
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
