package gate

import (
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/catalog"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

var (
	lastReady = prometheus.NewDesc("hourgate_last_ready_hour_timestamp_seconds", "Start of the latest ready hour.", nil, nil)
	lastGood  = prometheus.NewDesc("hourgate_last_good_hour_timestamp_seconds", "Start of the latest good hour.", nil, nil)
	missing   = prometheus.NewDesc("hourgate_last_hour_missing_ratio", "Share of the latest ready hour's records that is missing.", nil, nil)
	change    = prometheus.NewDesc("hourgate_last_hour_week_over_week_ratio", "Change of the latest ready hour against earlier weeks, as the drift check takes it; -0.6 is a fall of 60%.", nil, nil)
)

// metrics has values only while this instance owns the source, so that none is doubled.
type metrics struct {
	mutex  sync.Mutex
	latest *wire.Manifest
	good   []hour.Hour // The last few, sorted, since a revision may turn the latest one bad.
}

func newMetrics(registry prometheus.Registerer) *metrics {
	m := &metrics{}
	registry.MustRegister(m)
	return m
}

// own reads the latest manifests, so that the values are right after a restart.
func (m *metrics) own(c catalog.Catalog) error {
	entries, err := c.Recent(int(hour.Week))
	if err != nil {
		return err
	}
	good := 0
	for _, e := range slices.Backward(entries) {
		manifest, err := c.Manifest(e.Hour, e.Revision)
		if manifest == nil {
			return err
		}
		m.published(manifest)
		if manifest.Verdict() == event.Good {
			if good++; good == 2 {
				break
			}
		}
	}
	return nil
}

func (m *metrics) disown() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.latest, m.good = nil, nil
}

func (m *metrics) published(manifest *wire.Manifest) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.latest == nil || manifest.Hour >= m.latest.Hour {
		m.latest = manifest
	}
	switch at, found := slices.BinarySearch(m.good, manifest.Hour); {
	case manifest.Verdict() == event.Good && !found:
		m.good = slices.Insert(m.good, at, manifest.Hour)
		m.good = m.good[max(0, len(m.good)-int(hour.Week)):]
	case manifest.Verdict() == event.Bad && found:
		m.good = slices.Delete(m.good, at, at+1)
	}
}

func (*metrics) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{lastReady, lastGood, missing, change} {
		out <- desc
	}
}

func (m *metrics) Collect(out chan<- prometheus.Metric) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	gauge := func(desc *prometheus.Desc, value float64) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value)
	}
	if len(m.good) > 0 {
		gauge(lastGood, float64(m.good[len(m.good)-1].Start()))
	}
	if m.latest != nil {
		gauge(lastReady, float64(m.latest.Hour.Start()))
		gauge(missing, m.latest.Stats.PercentMissing/100)
		if percent := drift(m.latest); percent != nil {
			gauge(change, *percent/100)
		}
	}
}

// drift prefers the check's figure, so that last week's outage pages nobody again.
func drift(m *wire.Manifest) *float64 {
	for _, c := range m.Checks {
		if c.Name == "drift" && c.Status != event.Skipped {
			return &c.Value
		}
	}
	return m.Stats.PercentChange
}
