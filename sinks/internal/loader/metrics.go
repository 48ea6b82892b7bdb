package loader

import (
	"maps"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/wire"
)

type metrics struct {
	attempts, counts, warnings           *prometheus.CounterVec
	duration                             *prometheus.HistogramVec
	running, waiting, failed, lastLoaded *prometheus.GaugeVec
}

func newMetrics(registry prometheus.Registerer) *metrics {
	with := promauto.With(registry)
	gauge := func(name, help string) *prometheus.GaugeVec {
		return with.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, []string{"loader"})
	}
	return &metrics{
		attempts: with.NewCounterVec(prometheus.CounterOpts{
			Name: "hourgate_load_attempts_total", Help: "Attempts that have ended: succeeded, failed, skipped or interrupted.",
		}, []string{"loader", "outcome"}),
		counts: with.NewCounterVec(prometheus.CounterOpts{
			Name: "hourgate_load_counts_total", Help: "The sums of what successful attempts counted, such as rows and duplicates.",
		}, []string{"loader", "figure"}),
		warnings: with.NewCounterVec(prometheus.CounterOpts{
			Name: "hourgate_load_warnings_total", Help: "Warnings of successful attempts, such as a column that is NULL in every row.",
		}, []string{"loader"}),
		duration: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "hourgate_load_duration_seconds", Help: "How long successful attempts took.",
			Buckets: []float64{1, 5, 15, 60, 300, 900, 1800, 3600, 7200, 14400},
		}, []string{"loader"}),
		running:    gauge("hourgate_loads_running", "Hours being loaded."),
		waiting:    gauge("hourgate_loads_waiting", "Hours that wait for room or for a retry."),
		failed:     gauge("hourgate_loads_failed", "Hours of the reopen window whose retries are used up."),
		lastLoaded: gauge("hourgate_last_loaded_hour_timestamp_seconds", "The start of the newest hour whose present files are loaded."),
	}
}

func (m *metrics) show(l *schedule) {
	m.running.WithLabelValues(l.Name).Set(float64(len(l.running)))
	m.waiting.WithLabelValues(l.Name).Set(float64(len(l.waiting)))
	m.failed.WithLabelValues(l.Name).Set(float64(len(l.gaveUp)))
	if len(l.loaded) > 0 {
		m.lastLoaded.WithLabelValues(l.Name).Set(float64(slices.Max(slices.Collect(maps.Keys(l.loaded))).Start()))
	} else {
		m.lastLoaded.DeleteLabelValues(l.Name)
	}
	// A counter must stand at zero for Prometheus to see its first increase.
	m.duration.WithLabelValues(l.Name)
	m.warnings.WithLabelValues(l.Name)
	if l.Type == config.Refine {
		for _, figure := range []string{"rows", "duplicates", "excluded", "odd", "odd_rows", "malformed"} {
			m.counts.WithLabelValues(l.Name, figure)
		}
	}
	for _, outcome := range []wire.LoadState{wire.LoadSucceeded, wire.LoadFailed, wire.LoadSkipped, wire.LoadInterrupted} {
		m.attempts.WithLabelValues(l.Name, string(outcome))
	}
}

func (m *metrics) ended(l *schedule, a *wire.Attempt) {
	m.attempts.WithLabelValues(l.Name, string(a.State)).Inc()
	if a.State == wire.LoadSucceeded {
		m.duration.WithLabelValues(l.Name).Observe(a.Ended.Sub(a.Started).Seconds())
	}
	m.warnings.WithLabelValues(l.Name).Add(float64(len(a.Warnings)))
	for figure, n := range a.Counts {
		m.counts.WithLabelValues(l.Name, figure).Add(float64(max(n, 0)))
	}
}

// disown drops the gauges: only the owner's are true.
func (m *metrics) disown() {
	for _, g := range []*prometheus.GaugeVec{m.running, m.waiting, m.failed, m.lastLoaded} {
		g.Reset()
	}
}
