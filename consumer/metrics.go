package consumer

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/wire"
)

type metrics struct {
	records, quarantined, bytes, commits, breaks prometheus.Counter
	// lastBreak is for alerts: a break is often found at the start, before Prometheus has seen the counter at zero.
	lastBreak prometheus.Gauge
	lag       prometheus.Gauge // The sum of what the workers have added.
}

func newMetrics(registry prometheus.Registerer) *metrics {
	with := promauto.With(registry)
	counter := func(name, help string) prometheus.Counter {
		return with.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	return &metrics{
		records:     counter("hourgate_records_total", "Records that this instance has committed to segments."),
		quarantined: role.QuarantineCounter(registry),
		bytes:       counter("hourgate_segment_bytes_total", "Compressed bytes that this instance has committed."),
		commits:     counter("hourgate_commits_total", "Commits of this instance."),
		breaks:      counter("hourgate_offset_breaks_total", "Times that this instance found offsets deleted, truncated or begun again."),
		lastBreak: with.NewGauge(prometheus.GaugeOpts{
			Name: "hourgate_last_offset_break_timestamp_seconds", Help: "When this instance last found an offset break; 0 if it has found none.",
		}),
		lag: with.NewGauge(prometheus.GaugeOpts{Name: "hourgate_consumer_lag_records", Help: "Offsets not yet read in the partitions that this instance owns."}),
	}
}

func (m *metrics) committed(c *wire.Commit) {
	m.commits.Inc()
	if c.Break != "" {
		m.breaks.Inc()
		m.lastBreak.SetToCurrentTime()
	}
	for _, s := range c.Segments {
		m.bytes.Add(float64(s.File.Bytes))
		if s.Sets != nil {
			m.records.Add(float64(s.File.Records))
		} else {
			m.quarantined.Add(float64(s.File.Records))
		}
	}
}
