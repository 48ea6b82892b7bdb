package check

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/wire"
)

// judged returns a sound hour of 10,000 records after a change, with its verdict.
func judged(change func(*config.Source, *wire.Manifest, *Baselines)) *wire.Manifest {
	source, past := config.DefaultSource("text"), Baselines{10_000}
	m := &wire.Manifest{Stats: event.Stats{CountActual: 10_000, CountUnique: 10_000, Hosts: 2}, Findings: wire.Findings{Outage: &wire.Outage{}}}
	change(&source, m, &past)
	m.Checks = BuiltIn(&source, m, past)
	Conclude(m, time.Now())
	return m
}

// summary gives the verdict, and every check that did not pass.
func summary(m *wire.Manifest) string {
	text := string(m.Verdict())
	for _, c := range m.Checks {
		if c.Status != event.Pass {
			text += fmt.Sprintf(" %s:%s", c.Name, c.Status)
		}
	}
	return text
}

func losing(percent float64) func(*config.Source, *wire.Manifest, *Baselines) {
	return func(_ *config.Source, m *wire.Manifest, _ *Baselines) {
		m.Stats.CountMissing, m.Stats.PercentMissing = int64(100*percent), percent
	}
}

func TestBuiltInChecks(t *testing.T) {
	type (
		s = *config.Source
		m = *wire.Manifest
		b = *Baselines
	)
	for _, c := range []struct {
		want   string
		change func(s, m, b)
	}{
		{"good", losing(0.5)},
		{"good loss:warn", losing(2)},
		{"bad loss:fail", losing(2.01)},
		{"good", func(s s, m m, b b) { losing(50)(s, m, b); s.Checks.Loss.Off = true }},
		{"bad incomplete:fail", func(_ s, m m, _ b) { m.Findings.Unusable, m.Stats.CountMalformed = 150, 100 }},
		{"bad bad_requests:fail", func(_ s, m m, _ b) { m.Stats.CountBadRequests = 300 }},
		{"good duplicates:warn", func(_ s, m m, _ b) { m.Stats.CountActual = 15_000 }},
		{"good silent_hosts:warn", func(_ s, m m, _ b) { m.Findings.SilentCount = 1 }},
		{"bad outage:fail", func(_ s, m m, _ b) { m.Findings.Outage.Seconds = 361 }},
		{"good outage:skipped", func(_ s, m m, _ b) { m.Findings.Outage = nil }},
		{"bad drift:fail", func(_ s, _ m, b b) { *b = Baselines{30_000} }},
		{"good", func(_ s, _ m, b b) { *b = Baselines{1000, 10_000, 11_000} }},
		{"good drift:skipped", func(_ s, _ m, b b) { *b = Baselines{999} }},
		{"bad coverage:fail", func(_ s, m m, _ b) { m.Findings.Breaks = []string{"offsets expired"} }},
		{"good coverage:warn", func(_ s, m m, _ b) { m.Findings.Behind = []wire.Behind{{Percent: 1}} }},
		{"bad coverage:fail", func(_ s, m m, _ b) { m.Findings.Behind = []wire.Behind{{Percent: 3}} }},
		{"bad limits:fail loss:skipped", func(_ s, m m, _ b) { m.Findings.Unmeasured = 1 }},
		{"good loss:skipped duplicates:skipped", func(_ s, m m, _ b) { m.Findings.Unnumbered = true }},
		{
			"bad empty:fail loss:skipped incomplete:skipped bad_requests:skipped duplicates:skipped silent_hosts:skipped outage:skipped drift:fail",
			func(_ s, m m, _ b) { m.Stats, m.Findings = event.Stats{}, wire.Findings{} },
		},
	} {
		if got := summary(judged(c.change)); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAnAcceptCoversOnlyWhatTheOperatorSaw(t *testing.T) {
	accepted := judged(losing(5))
	Rule(accepted, wire.Cause{Kind: wire.Accept, By: "ops"}, time.Now())
	if got := summary(accepted); got != "good loss:warn" {
		t.Fatalf("got %q", got)
	}
	for percent, want := range map[float64]string{4: "good loss:warn", 6: "bad loss:fail"} {
		later := judged(func(s *config.Source, m *wire.Manifest, b *Baselines) {
			losing(percent)(s, m, b)
			m.Accepted, m.Ruling = accepted.Accepted, accepted.Ruling
		})
		if got := summary(later); got != want {
			t.Errorf("with %v%% lost: got %q, want %q", percent, got, want)
		}
	}
	Mismatched(new(config.DefaultSource("text")), accepted, []wire.Flaw{{Name: "a", Why: "is missing"}})
	if got := summary(accepted); !strings.HasPrefix(got, "bad coverage:fail") {
		t.Errorf("with a file gone: got %q", got)
	}
}

func TestARejectOutweighsEveryCheck(t *testing.T) {
	m := judged(losing(0))
	Rule(m, wire.Cause{Kind: wire.Reject}, time.Now())
	if got := summary(m); got != "bad operator:fail" {
		t.Errorf("got %q", got)
	}
	if Rule(m, wire.Cause{Kind: wire.Accept}, time.Now()); summary(m) != "good" || len(m.Accepted) > 0 {
		t.Errorf("after an accept: got %q, with %v accepted", summary(m), m.Accepted)
	}
}
