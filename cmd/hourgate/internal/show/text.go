// Package show puts events and hours into words for a terminal.
package show

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// Safe escapes control characters, which a terminal would act on. Host names come from records, so any message
// that has one may contain them.
func Safe(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return safe.String()
}

// Line prints one line, escaped by Safe.
func Line(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, Safe(fmt.Sprintf(format, args...)))
}

// Event describes an event in one safe line.
func Event(e event.Event) string {
	return Safe(fmt.Sprintf("%s %s r%d  %-15s  %s", e.Data.Source, e.Subject, e.Data.Revision, wire.ShortType(e.Type), detail(e)))
}

func detail(e event.Event) string {
	d := e.Data
	switch e.Type {
	case event.PartitionReady:
		return fmt.Sprintf("%s from %s; basis %s", words.Count(d.Stats.CountActual, "record"), words.Count(d.Stats.Hosts, "host"), d.Basis)
	case event.LoadSucceeded:
		text := d.Loader + counted(d.Counts)
		for _, warning := range d.Warnings {
			text += "; warning: " + warning
		}
		return text
	case event.LoadFailed:
		return fmt.Sprintf("%s, attempt %d: %s", d.Loader, d.Attempt, d.Error)
	default:
		if found := findings(d.Checks); found != "" {
			return found
		}
		if lossIsUnknown(d.Checks) {
			return "no check warned or failed; the loss check was skipped"
		}
		return "no check warned or failed"
	}
}

func findings(checks []event.Check) string {
	var found []string
	for _, c := range checks {
		if c.Status != event.Pass && c.Status != event.Skipped {
			found = append(found, fmt.Sprintf("%s (%s): %s", c.Name, c.Status, c.Message))
		}
	}
	return strings.Join(found, "; ")
}

// lossIsUnknown reports whether loss could not be measured. A count of 0 missing records then means nothing.
func lossIsUnknown(checks []event.Check) bool {
	return slices.ContainsFunc(checks, func(c event.Check) bool { return c.Name == "loss" && c.Status == event.Skipped })
}
