package show

import (
	"fmt"
	"io"

	"github.com/hourgate/hourgate/internal/ops/attention"
	"github.com/hourgate/hourgate/internal/ops/report"
	"github.com/hourgate/hourgate/internal/words"
)

// maxDetails is how many lines of detail an item gets.
const maxDetails = 5

// Attention prints what needs somebody, each with its next steps. It prints nothing if nothing does.
func Attention(w io.Writer, items []attention.Item) {
	for i, item := range items {
		if i > 0 {
			fmt.Fprintln(w)
		}
		colour, severity := "warn", "warning"
		if item.Critical {
			colour, severity = "bad", "critical"
		}
		colouredLine(w, colour, "%s: %s: %s", severity, item.Subject(), item.Text)
		for _, line := range item.Details[:min(len(item.Details), maxDetails)] {
			Line(w, "    %s", line)
		}
		if more := len(item.Details) - maxDetails; more > 0 {
			Line(w, "    and %s; --json has them", words.Count(int64(more), "other line"))
		}
		for _, next := range item.Next {
			step(w, "  ", next)
		}
	}
}

// Steps prints what can be done about an hour, if anything.
func Steps(w io.Writer, steps []report.Step) {
	if len(steps) > 0 {
		fmt.Fprintln(w)
	}
	for _, next := range steps {
		step(w, "  ", next)
	}
}

// step gives the command a line of its own, so that it is easy to copy.
func step(w io.Writer, indent string, next report.Step) {
	Line(w, "%s%s:", indent, next.Purpose)
	Line(w, "%s  %s", indent, next.Command)
}
