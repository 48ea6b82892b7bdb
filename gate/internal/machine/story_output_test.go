package machine_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/wire"
)

// sayEvents prints the new events, or only those of one hour of the day. A ready event and a verdict
// that follows at once share a line, and so do hours in a row that fare the same.
func (s *story) sayEvents(only string) {
	events := slices.DeleteFunc(s.Kafka.Events, func(e event.Event) bool { return !strings.HasSuffix(e.Subject, only) })
	s.Kafka.Events = nil
	var firsts, lasts []event.Event
	for i, e := range events {
		switch n := len(lasts); {
		case e.Type == event.PartitionReady && i+1 < len(events) && events[i+1].Subject == e.Subject:
		case n > 0 && describe(lasts[n-1]) == describe(e) && e.Data.Hour.Sub(lasts[n-1].Data.Hour).Hours() == 1:
			lasts[n-1] = e
		default:
			firsts, lasts = append(firsts, e), append(lasts, e)
		}
	}
	for i, first := range firsts {
		when, hours := short(first.Time.Format("2006-01-02T15:04:05")), "hour "+short(first.Subject)
		if last := lasts[i]; last.Subject != first.Subject {
			if last.Time.After(first.Time) {
				when += " to " + short(last.Time.Format("2006-01-02T15:04:05"))
			}
			hours = "hours " + short(first.Subject) + " to " + short(last.Subject)
		}
		s.say("%s %s %s", when, hours, describe(first))
	}
}

func describe(e event.Event) string {
	d := e.Data
	text := fmt.Sprintf("revision %d: %s, basis %s, %d records", d.Revision, strings.TrimPrefix(wire.ShortType(e.Type), "partition-"), d.Basis, d.Stats.CountActual)
	if d.Stats.CountMissing > 0 {
		text += fmt.Sprintf(", %d missing", d.Stats.CountMissing)
	}
	for _, c := range d.Checks {
		if c.Status != event.Pass && c.Status != event.Skipped || c.Name == "operator" {
			text += fmt.Sprintf("\n    %s %s: %s", c.Status, c.Name, c.Message)
		}
	}
	return text
}

func (s *story) status(l line) {
	status := s.Gate.Machine().Status(s.Now)
	if l.rest == "partitions" {
		for _, p := range status.Partitions {
			s.say("%s: time %s, %d unread, %d uncommitted, quiet %t", p.Label(), short(p.Time.Format("2006-01-02T15:04:05")), p.End-p.Read, p.Read-p.Committed, p.Quiet)
			if p.Importer != nil {
				s.say("  the importer lags by %d", p.Importer.Lag)
			}
		}
		return
	}
	if len(status.Open) > 0 && len(status.Revising) == 0 {
		for _, wait := range status.Open[0].WaitsFor {
			s.say("hour %s waits: %s", short(status.Open[0].Hour.String()), wait)
		}
	}
	for _, r := range status.Revising {
		s.say("hour %s has %d late records, due at %s", short(r.Hour.String()), r.Records, short(r.Due.Format("2006-01-02T15:04:05")))
		for _, wait := range r.WaitsFor {
			s.say("  %s", wait)
		}
	}
	for _, problem := range status.Problems {
		s.say("problem: %s", problem)
	}
}

// show prints figures and checks of an hour's latest manifest, by name.
func (s *story) show(l line) {
	m := s.manifest(l)
	var figures map[string]json.RawMessage
	must(s.t, json.Unmarshal(wire.Marshal(m.Stats), &figures))
	for _, name := range l.words[1:] {
		if at := slices.IndexFunc(m.Checks, func(c event.Check) bool { return c.Name == name }); at >= 0 {
			s.say("%s %s: %s", m.Checks[at].Status, name, m.Checks[at].Message)
		} else if figures[name] != nil {
			s.say("%s %s", name, figures[name])
		} else {
			s.t.Fatalf("hour %s has no %s", m.Hour, name)
		}
	}
}

func (s *story) files(l line) {
	count := func(files []wire.File) string {
		var records int64
		for _, f := range files {
			records += f.Records
		}
		return fmt.Sprintf("%d files, %d records", len(files), records)
	}
	m := s.manifest(l)
	s.say("raw: %s; quarantine: %s", count(m.Files), count(m.Quarantine))
}

func (s *story) manifest(l line) *wire.Manifest {
	m, err := s.Latest(l.hour())
	if must(s.t, err); m == nil {
		s.t.Fatalf("hour %s is not ready:\n%s", l.hour(), s.out.String())
	}
	return m
}
