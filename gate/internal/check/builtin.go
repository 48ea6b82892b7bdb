// Package check judges a revision of an hour.
package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/arith"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// BuiltIn runs the checks that need no query, and leaves out those that are turned off.
func BuiltIn(source *config.Source, m *wire.Manifest, past Baselines) []event.Check {
	results := []event.Check{empty(m), coverage(m)}
	if m.Findings.Followed > 0 {
		results = append(results, importer(m))
	}
	if m.Findings.Unmeasured > 0 {
		results = append(results, limits(source, m))
	} else if n := m.Findings.Strangers; n > MaxStrangers && n > m.Stats.CountActual/100 {
		results = append(results, strangers(n))
	} else if !source.Checks.Loss.Off && stuck(m.Stats) {
		results = append(results, notCounting(m.Stats))
	}
	for _, c := range []struct {
		name      string
		threshold config.Threshold
		measure   func(*wire.Manifest) (percent float64, message string)
	}{
		{"loss", source.Checks.Loss, loss},
		{"incomplete", source.Checks.Incomplete, incomplete},
		{"bad_requests", source.Checks.BadRequests, badRequests},
		{"duplicates", source.Checks.Duplicates, duplicates},
	} {
		if !c.threshold.Off {
			percent, message := c.measure(m)
			results = append(results, graded(c.name, c.threshold, percent, message))
		}
	}
	if !source.Checks.SilentHosts.Off {
		results = append(results, silentHosts(source.Checks.SilentHosts, m))
	}
	if !source.Checks.Drift.Off {
		results = append(results, drift(source.Checks.Drift, m.Stats.CountUnique, past))
	}
	return results
}

// Verdict is good if no check failed or erred.
func Verdict(results []event.Check) event.Verdict {
	if slices.ContainsFunc(results, Blocks) {
		return event.Bad
	}
	return event.Good
}

// Blocks reports whether a result makes its hour bad.
func Blocks(c event.Check) bool { return c.Status == event.Fail || c.Status == event.Error }

// Grade compares a percentage with its thresholds.
func Grade(t config.Threshold, percent float64) event.Status {
	switch {
	case !t.Off && t.Fail != nil && percent > *t.Fail:
		return event.Fail
	case !t.Off && t.Warn != nil && percent > *t.Warn:
		return event.Warn
	}
	return event.Pass
}

func graded(name string, t config.Threshold, percent float64, message string) event.Check {
	c := event.Check{Name: name, Status: Grade(t, max(percent, -percent)), Value: percent, Message: message}
	if c.Status == event.Fail {
		c.Message += "; the limit is " + words.Percent(*t.Fail)
	}
	return c
}

func empty(m *wire.Manifest) event.Check {
	records := m.Stats.CountActual + m.Findings.Unmeasured
	if records == 0 {
		return event.Check{Name: "empty", Status: event.Fail, Message: "the hour has no records"}
	}
	return event.Check{Name: "empty", Status: event.Pass, Value: float64(records), Message: "the hour has " + words.Count(records, "record")}
}

func coverage(m *wire.Manifest) event.Check {
	causes := slices.Concat(m.Findings.Vanished, m.Findings.Breaks)
	if len(causes) == 0 {
		return event.Check{Name: "coverage", Status: event.Pass, Message: "every offset of the hour was read"}
	}
	return event.Check{Name: "coverage", Status: event.Fail, Value: float64(len(causes)), Message: someOf(causes, "; ")}
}

// importer never fails an hour, whose verdict rests on Kafka's records.
func importer(m *wire.Manifest) event.Check {
	var files int64
	for _, f := range m.Files {
		if f.Foreign && f.Bytes > 0 {
			files++
		}
	}
	if files == 0 {
		return event.Check{Name: "importer", Status: event.Warn, Message: fmt.Sprintf(
			"the importer has passed %s, but no file of its own is in %s: check the source's path", words.Count(m.Findings.Followed, "message"), m.Path)}
	}
	return event.Check{Name: "importer", Status: event.Pass, Value: float64(files), Message: "the importer wrote " + words.Count(files, "file")}
}

func limits(source *config.Source, m *wire.Manifest) event.Check {
	return event.Check{Name: "limits", Status: event.Fail, Value: float64(m.Findings.Unmeasured), Message: fmt.Sprintf(
		"%s landed but are in no figure: the hour has more than limits.hosts (%s) hosts and process ids, or numbers too scattered to keep",
		words.Count(m.Findings.Unmeasured, "record"), words.Number(int64(source.Limits.Hosts)))}
}

// MaxStrangers is how many hosts with a single record pass in any hour. A large one may have 1%.
const MaxStrangers = 100

func strangers(n int64) event.Check {
	return event.Check{Name: "limits", Status: event.Fail, Value: float64(n), Message: fmt.Sprintf(
		"%s have one record each, and no other: the names look made up, or fields.host is not the host", words.Count(n, "host"))}
}

// stuck is true of numbers that do not count records. Each minute of them reads as a restart with
// nothing missing, so loss would pass whatever was lost.
func stuck(s event.Stats) bool {
	const maxRestartsPerHost = 30
	return s.CountRestarts > maxRestartsPerHost*s.Hosts && s.CountUnique < s.CountActual/2
}

func notCounting(s event.Stats) event.Check {
	return event.Check{Name: "limits", Status: event.Fail, Value: float64(s.CountRestarts), Message: fmt.Sprintf(
		"%s on %s, and most numbers repeat, so loss cannot be measured: the counters are stuck, or fields.sequence is not the sequence",
		words.Count(s.CountRestarts, "restart"), words.Count(s.Hosts, "host"))}
}

func loss(m *wire.Manifest) (float64, string) {
	s := m.Stats
	if s.CountMissing == 0 {
		return 0, "no record is missing"
	}
	return s.PercentMissing, fmt.Sprintf("%s of %s missing (%s): %s", words.Number(s.CountMissing),
		words.Count(s.CountUnique+s.CountMissing, "record"), words.Percent(s.PercentMissing), words.Hosts(m.Findings.Losers))
}

func incomplete(m *wire.Manifest) (float64, string) {
	unusable, malformed := m.Findings.Unusable, m.Stats.CountMalformed
	if unusable+malformed == 0 {
		return 0, "every record has a time and a number"
	}
	percent := arith.Percent(unusable+malformed, m.Stats.CountActual+malformed)
	return percent, fmt.Sprintf("%s with no usable time or number, and %s in quarantine (%s)",
		words.Count(unusable, "record"), words.Count(malformed, "malformed message"), words.Percent(percent))
}

func badRequests(m *wire.Manifest) (float64, string) {
	return share(m.Stats.CountBadRequests, m.Stats.CountActual, "bad request")
}

func duplicates(m *wire.Manifest) (float64, string) {
	return share(m.Stats.CountActual-m.Stats.CountUnique, m.Stats.CountUnique, "duplicate")
}

func silentHosts(t config.Threshold, m *wire.Manifest) event.Check {
	found := m.Findings
	if found.SilentCount == 0 {
		return graded("silent_hosts", t, 0, "no host is silent")
	}
	var names []string
	for _, name := range m.SilentHosts[:min(len(m.SilentHosts), few)] {
		names = append(names, words.Host(name))
	}
	if more := found.SilentCount - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %s more", words.Number(int64(more))))
	}
	const least = 1e-8 // A host whose share is not known is silent all the same.
	return graded("silent_hosts", t, max(found.SilentPercent, least), fmt.Sprintf("%s silent, with %s of the usual traffic: %s",
		words.Count(int64(found.SilentCount), "host"), words.Percent(found.SilentPercent), strings.Join(names, ", ")))
}

func share(part, whole int64, noun string) (float64, string) {
	if part == 0 {
		return 0, "no " + noun + "s"
	}
	percent := arith.Percent(part, whole)
	return percent, fmt.Sprintf("%s (%s)", words.Count(part, noun), words.Percent(percent))
}

// few is how many items a message names.
const few = 5

// someOf joins the first few items, and counts the rest.
func someOf(items []string, separator string) string {
	if len(items) > few {
		items = append(items[:few:few], fmt.Sprintf("and %s more", words.Number(int64(len(items)-few))))
	}
	return strings.Join(items, separator)
}
