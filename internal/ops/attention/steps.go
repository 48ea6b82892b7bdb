package attention

import (
	"slices"
	"strings"
	"unicode"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/report"
	"github.com/hourgate/hourgate/internal/storage/catalog"
)

// Steps returns what can be done about the hour of a report on one hour. Each of its loaders has a step of its own.
func Steps(c report.Commands, found *report.Source) []report.Step {
	return usable(stepsFor(c, found.Name, found.Hours[0]), found.Replay)
}

// usable keeps only the steps that look at a replay's result, since no command can change that.
func usable(steps []report.Step, replay bool) []report.Step {
	return slices.DeleteFunc(steps, func(s report.Step) bool { return replay && !strings.HasPrefix(s.Command, "hourgate status ") })
}

func stepsFor(c report.Commands, source string, h report.Hour) (steps []report.Step) {
	if h.Error != "" {
		return []report.Step{repair(c, source, hour.SpansOf(h.Hour))}
	}
	if catalog.AwaitsRuling(h.Manifest) {
		steps = rulings(c, source, hour.SpansOf(h.Hour), failedChecks(h.Manifest.Checks))
	}
	if h.Manifest != nil && len(h.Manifest.SilentHosts) > 0 {
		steps = append(steps, retire(c, source, h.Manifest.SilentHosts[0])...)
	}
	return steps
}

func failedChecks(checks []event.Check) string {
	var names []string
	for _, c := range checks {
		if c.Status == event.Fail || c.Status == event.Error {
			names = append(names, c.Name)
		}
	}
	return strings.Join(names, " and ")
}

// rulings returns the ways to deal with bad hours, given the names of the checks that they fail.
func rulings(c report.Commands, source string, hours hour.Spans, checks string) []report.Step {
	return []report.Step{
		c.Each("Use the data as it is", []string{"accept", source}, hours, "--reason", "usable despite "+checks),
		c.Each("Leave it bad for good", []string{"reject", source}, hours, "--reason", "not usable: "+checks),
		c.Each("Judge it again, after mending a check or a file", []string{"recheck", source}, hours, "--reason", "mended "+checks),
	}
}

func repair(c report.Commands, source string, hours hour.Spans) report.Step {
	return c.Each("Make a new revision from the files", []string{"recheck", source}, hours, "--reason", "damaged manifest")
}

// retire returns the step for a silent host. Names come from records, so there is none for a name that would be
// read as a flag or a pattern, or that cannot be shown as it is.
func retire(c report.Commands, source, host string) []report.Step {
	odd := func(r rune) bool {
		return r == '*' || r == '\\' || r == unicode.ReplacementChar || !unicode.IsGraphic(r)
	}
	if host == "" || host[0] == '-' || strings.ContainsFunc(host, odd) {
		return nil
	}
	return []report.Step{c.Step("If this host is gone for good", "retire", source, host)}
}
