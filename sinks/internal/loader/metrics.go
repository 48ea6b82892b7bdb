package loader

import (
	"fmt"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

type metrics struct {
	attempts                             *prometheus.CounterVec
	duration                             *prometheus.HistogramVec
	running, waiting, failed, lastLoaded *prometheus.GaugeVec
	newest                               map[string]hour.Hour // What lastLoaded shows.
}

func newMetrics(registry prometheus.Registerer) (*metrics, error) {
	gauge := func(name, help string) *prometheus.GaugeVec {
		return prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, []string{"loader"})
	}
	m := &metrics{
		attempts: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "hourgate_load_attempts_total", Help: "Attempts that have ended: succeeded, failed, skipped or interrupted.",
		}, []string{"loader", "outcome"}),
		duration: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "hourgate_load_duration_seconds", Help: "How long successful attempts took.",
			Buckets: []float64{1, 5, 15, 60, 300, 900, 1800, 3600, 7200, 14400},
		}, []string{"loader"}),
		running:    gauge("hourgate_load_running_hours", "Hours being loaded."),
		waiting:    gauge("hourgate_load_waiting_hours", "Hours that wait for room or for a retry."),
		failed:     gauge("hourgate_load_failed_hours", "Hours of the reopen window whose retries are used up."),
		lastLoaded: gauge("hourgate_last_loaded_hour_timestamp_seconds", "The start of the newest hour that has been loaded."),
		newest:     map[string]hour.Hour{},
	}
	for _, c := range []prometheus.Collector{m.attempts, m.duration, m.running, m.waiting, m.failed, m.lastLoaded} {
		if err := registry.Register(c); err != nil {
			return nil, fmt.Errorf("register the loaders' metrics: %w", err)
		}
	}
	return m, nil
}

func (m *metrics) show(l *lane) {
	m.running.WithLabelValues(l.Name).Set(float64(len(l.running)))
	m.waiting.WithLabelValues(l.Name).Set(float64(len(l.waiting)))
	m.failed.WithLabelValues(l.Name).Set(float64(len(l.gaveUp)))
	// A counter must stand at zero for Prometheus to see its first increase.
	for _, outcome := range []wire.LoadState{wire.LoadSucceeded, wire.LoadFailed, wire.LoadSkipped, wire.LoadInterrupted} {
		m.attempts.WithLabelValues(l.Name, string(outcome))
	}
}

func (m *metrics) ended(l *lane, a *wire.Attempt) {
	m.attempts.WithLabelValues(l.Name, string(a.State)).Inc()
	if a.State == wire.LoadSucceeded {
		m.duration.WithLabelValues(l.Name).Observe(a.Ended.Sub(a.Started).Seconds())
	}
}

func (m *metrics) loaded(l *lane, h hour.Hour) {
	if newest, known := m.newest[l.Name]; !known || h > newest {
		m.newest[l.Name] = h
		m.lastLoaded.WithLabelValues(l.Name).Set(float64(h.Start()))
	}
}

// disown drops the gauges: only the owner's are true.
func (m *metrics) disown() {
	clear(m.newest)
	for _, g := range []*prometheus.GaugeVec{m.running, m.waiting, m.failed, m.lastLoaded} {
		g.Reset()
	}
}
