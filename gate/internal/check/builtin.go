// Package check judges a revision of an hour.
package check

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/arith"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// BuiltIn runs the checks that need no query, and leaves out those that are turned off.
func BuiltIn(source *config.Source, m *wire.Manifest, past Baselines) []event.Check {
	var results []event.Check
	if source.Checks.Empty {
		results = append(results, empty(m))
	}
	results = append(results, Coverage(source, m))
	if m.Findings.Followed > 0 {
		results = append(results, importer(m))
	}
	limit, noLoss := limits(source, m)
	if limit != nil {
		results = append(results, *limit)
	}
	noRecords, noNumbers := "", ""
	switch {
	case m.Stats.CountActual == 0:
		noRecords = "the hour has no records to measure"
	case m.Findings.Unnumbered:
		noNumbers = "not measured: the records are not numbered (fields.sequence is null)"
	case m.Stats.CountNullSequence == m.Stats.CountActual:
		noNumbers = "no record has a number"
	}
	for _, c := range []struct {
		name      string
		threshold config.Threshold
		measure   func(*wire.Manifest) (percent float64, message string)
		// cannot is the reason why the figure could not be measured, so that the check must not pass.
		cannot string
	}{
		{"loss", source.Checks.Loss, loss, cmp.Or(noRecords, noNumbers, noLoss)},
		{"incomplete", source.Checks.Incomplete, incomplete, noRecords},
		{"bad_requests", source.Checks.BadRequests, badRequests, noRecords},
		{"duplicates", source.Checks.Duplicates, duplicates, cmp.Or(noRecords, noNumbers)},
		{"silent_hosts", source.Checks.SilentHosts, silentHosts, cmp.Or(noRecords, noNames(source, m))},
		{"outage", source.Checks.Outage, outage, noOutage(m, noRecords)},
	} {
		if c.threshold.Off {
			continue
		}
		percent, message := c.measure(m)
		result := graded(c.name, c.threshold, percent, message)
		if result.Status == event.Pass && c.cannot != "" {
			result = event.Check{Name: c.name, Status: event.Skipped, Message: c.cannot}
		}
		results = append(results, result)
	}
	if !source.Checks.Drift.Off {
		results = append(results, drift(source.Checks.Drift, m.Stats.CountUnique, past))
	}
	return append(results, quarantine(source, m)...)
}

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

// importer reports on a followed importer's files. It never fails an hour, because the verdict is about the
// records in Kafka.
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

func loss(m *wire.Manifest) (float64, string) {
	s := m.Stats
	if s.CountMissing == 0 {
		return 0, "no record is missing"
	}
	return s.PercentMissing, fmt.Sprintf("%s of %s missing (%s): %s", words.Number(s.CountMissing),
		words.Count(s.CountUnique+s.CountMissing, "record"), words.Percent(s.PercentMissing), words.Hosts(m.Findings.Losers))
}

func incomplete(m *wire.Manifest) (float64, string) {
	unusable, malformed, elsewhere := m.Findings.Unusable, m.Stats.CountMalformed, m.Findings.Elsewhere
	needed, lacking := "a time and a number", "time or number"
	if m.Findings.Unnumbered {
		needed, lacking = "a time", "time"
	}
	if unusable+malformed+elsewhere == 0 {
		return 0, "every record has " + needed
	}
	percent := arith.Percent(unusable+malformed+elsewhere, m.Stats.CountActual+malformed+elsewhere)
	message := fmt.Sprintf("%s with no usable %s, ", words.Count(unusable, "record"), lacking)
	if elsewhere > 0 {
		message += fmt.Sprintf("%s of this hour that landed in another for want of a usable time, ", words.Number(elsewhere))
	}
	message = fmt.Sprintf("%sand %s in quarantine (%s)", message, words.Count(malformed, "malformed message"), words.Percent(percent))
	if s := m.Stats; !m.Findings.Unnumbered && s.CountActual > 0 && s.CountNullSequence == s.CountActual {
		message += "; if the records are not numbered, set fields.sequence: null"
	}
	return percent, message
}

func outage(m *wire.Manifest) (float64, string) {
	o := m.Findings.Outage
	if o == nil || o.Seconds == 0 {
		return 0, "the source had no silence that could hide loss"
	}
	percent := arith.Percent(o.Seconds, 3600)
	return percent, fmt.Sprintf("the whole source sent nothing for %s (%s of the hour), at the longest from %s to %s",
		time.Duration(o.Seconds)*time.Second, words.Percent(percent), o.From.Format(time.TimeOnly), o.To.Format(time.TimeOnly))
}

func noOutage(m *wire.Manifest, noRecords string) string {
	if m.Findings.Outage == nil {
		return cmp.Or(noRecords, "too few records have a time and a number to show when the source was silent")
	}
	return ""
}

func noNames(source *config.Source, m *wire.Manifest) string {
	switch {
	case source.Fields.Host == "":
		return "not measured: the records name no host (fields.host is null)"
	case source.Hosts == config.Ephemeral:
		return "not measured: hosts come and go (hosts is ephemeral)"
	case m.Findings.Nameless > 0 && m.Stats.Hosts == 1:
		return "no record names its host"
	}
	return ""
}

// quarantine reports records that came too late to land. It never fails an hour, because they belong to other
// hours.
func quarantine(source *config.Source, m *wire.Manifest) []event.Check {
	const name = "quarantine"
	tooLate := m.Quarantined() - m.Stats.CountMalformed
	if tooLate <= 0 || slices.ContainsFunc(source.Checks.Own, func(c config.OwnCheck) bool { return c.Name == name }) {
		return nil
	}
	return []event.Check{{Name: name, Status: event.Warn, Value: float64(tooLate), Message: fmt.Sprintf(
		"%s of other hours went to quarantine, being older than reopen_window or purged", words.Count(tooLate, "record"))}}
}

func badRequests(m *wire.Manifest) (float64, string) {
	return share(m.Stats.CountBadRequests, m.Stats.CountActual, "bad request")
}

func duplicates(m *wire.Manifest) (float64, string) {
	return share(m.Stats.CountActual-m.Stats.CountUnique, m.Stats.CountUnique, "duplicate")
}

// manyHosts is how many hosts must stop, and how many start, in one hour for them to look like pods.
const manyHosts = 10

func silentHosts(m *wire.Manifest) (float64, string) {
	found := m.Findings
	if found.SilentCount == 0 {
		return 0, "no host is silent"
	}
	var names []string
	for _, name := range m.SilentHosts[:min(len(m.SilentHosts), few)] {
		names = append(names, words.Host(name))
	}
	hint := ""
	if found.SilentCount >= manyHosts && found.NewHosts >= manyHosts {
		hint = fmt.Sprintf("; %s are new, so if hosts come and go, as pods do, set hosts: ephemeral", words.Number(found.NewHosts))
	}
	const least = 1e-8 // Above 0, so that a silent host with an unknown share still counts.
	return max(found.SilentPercent, least), fmt.Sprintf("%s silent, with %s of the usual traffic: %s%s",
		words.Count(int64(found.SilentCount), "host"), words.Percent(found.SilentPercent), words.Some(names, found.SilentCount, ", "), hint)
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
