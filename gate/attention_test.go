package gate

import (
	"encoding/json"
	"log/slog"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/api"
	"github.com/hourgate/hourgate/internal/ops/attention"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/memstore"
	"github.com/hourgate/hourgate/internal/test/published"
	"github.com/hourgate/hourgate/internal/wire"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// drawRoot writes a random history, in which each trouble is rare. It returns the conditions of the alerts that
// do not go by the gate's metrics.
func drawRoot(random *rand.Rand, s published.Source) map[string]bool {
	rarely := func() bool { return random.IntN(14) == 0 }
	holds := map[string]bool{"SourceUnowned": rarely(), "LoadersUnowned": rarely()}
	if !holds["SourceUnowned"] {
		s.Gate()
	}
	latest := hour.Of(time.Now()) - 1
	if rarely() {
		latest -= 2
	}
	for _, age := range []hour.Hour{hour.Week + 1, hour.Week, 6*24 + 7, 1 + hour.Hour(random.IntN(100)), 0} {
		verdict, revision := event.Good, 1
		if rarely() {
			s.Hour(latest-age, event.Bad)
			revision = 2
		}
		if rarely() {
			verdict = event.Bad
		} else if age > 0 && rarely() {
			verdict = event.Pending
		}
		m := s.Hour(latest-age, verdict, func(m *wire.Manifest) {
			if m.Revision = revision; verdict == event.Bad && random.IntN(2) == 0 {
				published.Ruled(wire.Reject)(m)
			} else if verdict == event.Bad && rarely() {
				m.PurgedAt = time.Now()
			}
			if rarely() {
				m.Stats.PercentMissing = random.Float64()
			}
			if rarely() {
				m.Stats.PercentChange = new(200*random.Float64() - 100)
			}
			if rarely() {
				m.Findings.SilentCount = 1
			}
		})
		switch watched := age <= hour.Week; {
		case verdict != event.Good:
		case holds["LoadersUnowned"]:
			holds["work is due"] = holds["work is due"] || watched
		case watched && rarely():
			holds["LoaderFailing"] = true
			s.Load("refine", m, wire.LoadFailed)
		default:
			s.Load("refine", m, wire.LoadSucceeded)
		}
	}
	holds["LoadersUnowned"] = holds["work is due"] // Until then only Kafka can tell.
	delete(holds, "work is due")
	return holds
}

// addConditions compares the gate's metrics with the thresholds in the shipped rules.
func addConditions(t *testing.T, holds map[string]bool, rules []byte, gauges map[string]float64) {
	for alert, metric := range map[string]string{
		"WeekOverWeekDrift": "hourgate_last_hour_week_over_week_ratio", "RecordsMissing": "hourgate_last_hour_missing_ratio",
		"HostSilent": "hourgate_last_hour_silent_hosts", "HourBad": "hourgate_bad_verdicts",
	} {
		match := regexp.MustCompile(metric + `\[5m\]\)\) > ([\d.]+)`).FindSubmatch(rules)
		if match == nil {
			t.Fatalf("alerts.yml has no threshold for %s", metric)
		}
		threshold, err := strconv.ParseFloat(string(match[1]), 64)
		must(t, err)
		holds[alert] = math.Abs(gauges[metric]) > threshold
	}
	holds["HourOverdue"] = float64(time.Now().Unix()) > gauges["hourgate_next_hour_due_timestamp_seconds"]
}

func TestTheBannerIsGreenOnlyIfNothingIsListedAndNoAlertHolds(t *testing.T) {
	rules, err := os.ReadFile("../deployments/prometheus/alerts.yml")
	must(t, err)
	cfg, err := config.Parse("test", []byte(`{kafka: {brokers: ["127.0.0.1:1"]}, storage: {root: /unused},
  sources: [{name: text, topics: [logs]}], loaders: [{name: refine, type: refine}]}`))
	must(t, err)
	seen := map[string]int{}
	for seed := range uint64(600) {
		s := published.Source{T: t, Store: memstore.New("/root", time.Now), Names: layout.For(cfg.Name, &cfg.Sources[0])}
		holds := drawRoot(rand.New(rand.NewPCG(seed, 0)), s)

		registry, gauges := prometheus.NewRegistry(), map[string]float64{}
		env := &role.Env{Config: cfg, Source: &cfg.Sources[0], Metrics: registry, Supervisor: role.Supervisor{Log: slog.Default()}}
		must(t, newMetrics(env).own(catalog.Catalog{Store: s.Store, Names: s.Names}))
		families, err := registry.Gather()
		must(t, err)
		for _, family := range families {
			gauges[family.GetName()] = family.GetMetric()[0].GetGauge().GetValue()
		}
		addConditions(t, holds, rules, gauges)

		listed := attention.Finder{Config: cfg}.Read(s.Store, cfg.Sources)
		answer, banner := httptest.NewRecorder(), struct{ Tone, Headline string }{}
		api.Handler(api.Instance{Config: cfg, Store: s.Store, Metrics: registry, Problems: func() []string { return nil }}).
			ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/api/v1/overview", nil))
		must(t, json.Unmarshal(answer.Body.Bytes(), &banner))

		green := banner.Tone == "good"
		if seen[banner.Tone]++; green != (len(listed) == 0) {
			t.Errorf("seed %d: the banner says %q, and status --bad lists %+v", seed, banner.Headline, listed)
		}
		if got, want := attention.Counts(listed)["bad-hour"], int64(gauges["hourgate_bad_verdicts"]); got != want {
			t.Errorf("seed %d: %d bad hours are listed, and the gate counts %d", seed, got, want)
		}
		for alert, held := range holds {
			if seen[alert] += 0; held {
				seen[alert]++
			}
			if held && green {
				t.Errorf("seed %d: the banner is green while the condition of Hourgate%s holds", seed, alert)
			}
		}
	}
	seen["good"] += 0
	for state, n := range seen {
		if n == 0 {
			t.Errorf("no seed led to %s", state)
		}
	}
	t.Log(seen)
}
