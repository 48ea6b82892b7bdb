package gate

import (
	"errors"
	"maps"
	"strconv"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

var (
	owner     = describe("hourgate_gate_owner", "1 if this instance is the source's gate, 0 if it stands by.")
	loaders   = describe("hourgate_configured_loaders", "Loaders that the configuration gives the source.")
	nextDue   = describe("hourgate_next_hour_due_timestamp_seconds", "When the next hour should be ready at the latest: its end, plus grace and max_wait.")
	badHours  = describe("hourgate_bad_verdicts", "Recent hours that are bad, and that no operator has rejected.")
	lastReady = describe("hourgate_last_ready_hour_timestamp_seconds", "Start of the latest ready hour.")
	lastGood  = describe("hourgate_last_good_hour_timestamp_seconds", "Start of the latest good hour.")
	records   = describe("hourgate_last_hour_records", "Unique records of the latest ready hour.")
	silent    = describe("hourgate_last_hour_silent_hosts", "Hosts that were silent in the latest ready hour.")
	missing   = describe("hourgate_last_hour_missing_ratio", "Share of the latest ready hour's records that is missing.")
	change    = describe("hourgate_last_hour_week_over_week_ratio", "Change of the latest ready hour against earlier weeks, as the drift check takes it; -0.6 is a fall of 60%.")
)

var (
	importerOffset = describe("hourgate_importer_offset", "The first offset that the followed importer has not landed; -1 if it has committed none.", "topic", "partition")
	importerLag    = describe("hourgate_importer_lag_records", "Offsets that the followed importer has yet to land.", "topic", "partition")
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

// metrics has values only while this instance owns the source, so that none is doubled. All come
// from the manifests, so that the next owner shows the same.
type metrics struct {
	env  *role.Env
	span hour.Hour // How many hours count as recent.

	quarantined prometheus.Counter

	mutex      sync.Mutex
	hours      *recentHours // Nil unless this instance is the owner.
	partitions []wire.PartitionStatus
}

type recentHours struct {
	latest *wire.Manifest
	// good is true for a good hour, and false for a bad one that is still an operator's to decide.
	good map[hour.Hour]bool
}

func newMetrics(env *role.Env) *metrics {
	m := &metrics{env: env, span: max(hour.Week, hour.In(env.Source.Readiness.ReopenWindow)) + 1, quarantined: role.QuarantineCounter(env.Metrics)}
	env.Metrics.MustRegister(m)
	return m
}

func (m *metrics) own(c catalog.Catalog) error {
	entries, err := c.Recent(int(m.span))
	if err != nil {
		return err
	}
	hours := &recentHours{good: map[hour.Hour]bool{}}
	for _, e := range entries {
		if err := hours.read(c, e.Hour, e.Revision); err != nil && !errors.Is(err, store.ErrDamaged) {
			return err
		} else if err != nil { // A damaged manifest must not stop the gate.
			m.env.Log.Warn("hour left out of the metrics", "hour", e.Hour, "error", err)
		}
	}
	hours.keep(m.span)
	m.show(hours)
	return nil
}

func (m *metrics) disown() { m.show(nil) }

func (m *metrics) show(hours *recentHours) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.hours, m.partitions = hours, nil
}

func (m *metrics) Quarantined(records int64) { m.quarantined.Add(float64(records)) }

func (m *metrics) Status(status *wire.Status) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.partitions = status.Partitions
}

func (m *metrics) Published(manifest *wire.Manifest) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.hours != nil {
		m.hours.add(manifest)
		m.hours.keep(m.span)
	}
}

// read adds a revision, after the one whose verdict still stands if its own is pending.
func (r *recentHours) read(c catalog.Catalog, h hour.Hour, revision int) error {
	manifest, err := c.Manifest(h, revision)
	if manifest == nil {
		return err
	}
	if manifest.Verdict() == event.Pending {
		err = r.read(c, h, revision-1)
	}
	r.add(manifest)
	return err
}

func (r *recentHours) add(m *wire.Manifest) {
	if r.latest == nil || m.Hour >= r.latest.Hour {
		r.latest = m
	}
	switch {
	case m.Verdict() == event.Pending:
	case m.Verdict() == event.Bad && (!m.PurgedAt.IsZero() || m.Ruling != nil && m.Ruling.Kind == wire.Reject):
		delete(r.good, m.Hour)
	default:
		r.good[m.Hour] = m.Verdict() == event.Good
	}
}

func (r *recentHours) keep(span hour.Hour) {
	maps.DeleteFunc(r.good, func(h hour.Hour, _ bool) bool { return h <= r.latest.Hour-span })
}

func (*metrics) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{owner, loaders, nextDue, badHours, lastReady, lastGood, records, silent, missing, change, importerOffset, importerLag} {
		out <- desc
	}
}

func (m *metrics) Collect(out chan<- prometheus.Metric) {
	for desc, value := range m.values() {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value)
	}
	m.mutex.Lock()
	partitions := m.partitions
	m.mutex.Unlock()
	for _, p := range partitions {
		if number := strconv.Itoa(int(p.Number)); p.Importer != nil {
			out <- prometheus.MustNewConstMetric(importerOffset, prometheus.GaugeValue, float64(p.Importer.Offset), p.Topic, number)
			out <- prometheus.MustNewConstMetric(importerLag, prometheus.GaugeValue, float64(p.Importer.Lag), p.Topic, number)
		}
	}
}

func (m *metrics) values() map[*prometheus.Desc]float64 {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.hours == nil {
		return map[*prometheus.Desc]float64{owner: 0}
	}
	values := map[*prometheus.Desc]float64{owner: 1, badHours: 0, loaders: float64(len(m.env.Config.LoadersOf(m.env.Source.Name)))}
	for h, good := range m.hours.good {
		if good {
			values[lastGood] = max(values[lastGood], float64(h.Start()))
		} else {
			values[badHours]++
		}
	}
	next := hour.Of(m.env.Origin.Created)
	if latest := m.hours.latest; latest != nil {
		next = latest.Hour + 1
		values[lastReady] = float64(latest.Hour.Start())
		values[records] = float64(latest.Stats.CountUnique)
		values[silent] = float64(latest.Findings.SilentCount)
		values[missing] = latest.Stats.PercentMissing / 100
		if percent := drift(latest); percent != nil {
			values[change] = *percent / 100
		}
	}
	readiness := m.env.Source.Readiness
	values[nextDue] = float64(next.End()) + (readiness.Grace + readiness.MaxWait).Seconds()
	return values
}

// drift is the check's figure unless the check is off, so that neither last week's outage nor a
// handful of records pages anybody.
func drift(m *wire.Manifest) *float64 {
	for _, c := range m.Checks {
		if c.Name == "drift" && c.Status == event.Skipped {
			return nil
		} else if c.Name == "drift" {
			return &c.Value
		}
	}
	return m.Stats.PercentChange
}
