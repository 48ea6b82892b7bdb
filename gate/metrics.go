package gate

import (
	"errors"
	"maps"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// metrics has values only while this instance owns the source, so that none is doubled. All come
// from the manifests, so that the next owner shows the same. Only the owner's goroutine changes them.
type metrics struct {
	env   *role.Env
	hours *recentHours

	quarantined prometheus.Counter
	dropped     prometheus.Counter
	owner       prometheus.Gauge
	// These are vectors, most with no label, because only a vector can be without a value.
	ofOwner                                                                           []*prometheus.GaugeVec
	loaders, nextDue, badHours, lastReady, lastGood, records, silent, missing, change *prometheus.GaugeVec
	importerOffset, importerLag                                                       *prometheus.GaugeVec
}

type recentHours struct {
	latest *wire.Manifest
	// good is true for a good hour, and false for a bad one that is still an operator's to decide.
	good map[hour.Hour]bool
}

func newMetrics(env *role.Env) *metrics {
	m := &metrics{env: env, quarantined: role.QuarantineCounter(env.Metrics)}
	with := promauto.With(env.Metrics)
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		m.ofOwner = append(m.ofOwner, with.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels))
		return m.ofOwner[len(m.ofOwner)-1]
	}
	m.dropped = with.NewCounter(prometheus.CounterOpts{Name: "hourgate_dropped_records_total", Help: "Messages that this instance has dropped, because an operator had purged their hour."})
	m.owner = with.NewGauge(prometheus.GaugeOpts{Name: "hourgate_gate_owner", Help: "1 if this instance is the source's gate, 0 if it stands by."})
	m.loaders = gauge("hourgate_configured_loaders", "Loaders that the configuration gives the source.")
	m.nextDue = gauge("hourgate_next_hour_due_timestamp_seconds", "When the next hour should be ready at the latest: its end, plus grace and max_wait.")
	m.badHours = gauge("hourgate_bad_verdicts", "Recent hours that are bad, and that no operator has rejected.")
	m.lastReady = gauge("hourgate_last_ready_hour_timestamp_seconds", "Start of the latest ready hour.")
	m.lastGood = gauge("hourgate_last_good_hour_timestamp_seconds", "Start of the latest good hour.")
	m.records = gauge("hourgate_last_hour_records", "Unique records of the latest ready hour.")
	m.silent = gauge("hourgate_last_hour_silent_hosts", "Hosts that were silent in the latest ready hour.")
	m.missing = gauge("hourgate_last_hour_missing_ratio", "Share of the latest ready hour's records that is missing.")
	m.change = gauge("hourgate_last_hour_week_over_week_ratio", "Change of the latest ready hour against earlier weeks, as the drift check takes it; -0.6 is a fall of 60%.")
	m.importerOffset = gauge("hourgate_importer_offset", "The first offset that the followed importer has not landed; -1 if it has committed none.", "topic", "partition")
	m.importerLag = gauge("hourgate_importer_lag_records", "Offsets that the followed importer has yet to land.", "topic", "partition")
	return m
}

func (m *metrics) own(c catalog.Catalog) error {
	entries, err := c.Recent(int(catalog.Watched(m.env.Source, 0).Len()))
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
	m.hours = hours
	m.show()
	m.owner.Set(1)
	return nil
}

func (m *metrics) disown() {
	m.hours = nil
	m.owner.Set(0)
	for _, g := range m.ofOwner {
		g.Reset()
	}
}

func (m *metrics) Dropped(records int64) { m.dropped.Add(float64(records)) }

func (m *metrics) Quarantined(records int64) { m.quarantined.Add(float64(records)) }

func (m *metrics) Status(status *wire.Status) {
	m.importerOffset.Reset()
	m.importerLag.Reset()
	for _, p := range status.Partitions {
		if number := strconv.Itoa(int(p.Number)); p.Importer != nil {
			m.importerOffset.WithLabelValues(p.Topic, number).Set(float64(p.Importer.Offset))
			m.importerLag.WithLabelValues(p.Topic, number).Set(float64(p.Importer.Lag))
		}
	}
}

func (m *metrics) Published(manifest *wire.Manifest) {
	if m.hours != nil {
		m.hours.add(manifest)
		m.show()
	}
}

// read adds a revision, after the one whose verdict still stands if its own is pending.
func (r *recentHours) read(c catalog.Catalog, h hour.Hour, revision int) error {
	manifest, err := c.Manifest(h, revision)
	if manifest == nil {
		return err
	}
	judged, err := c.Judged(manifest)
	if judged != nil {
		r.add(judged)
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
	case m.Verdict() == event.Bad && !catalog.AwaitsRuling(m):
		delete(r.good, m.Hour)
	default:
		r.good[m.Hour] = m.Verdict() == event.Good
	}
}

func (m *metrics) show() {
	maps.DeleteFunc(m.hours.good, func(h hour.Hour, _ bool) bool { return !catalog.Watched(m.env.Source, m.hours.latest.Hour).Has(h) })
	values := map[*prometheus.GaugeVec]float64{m.badHours: 0, m.loaders: float64(len(m.env.Config.LoadersOf(m.env.Source.Name)))}
	for h, good := range m.hours.good {
		if good {
			values[m.lastGood] = max(values[m.lastGood], float64(h.Start()))
		} else {
			values[m.badHours]++
		}
	}
	next := hour.Of(m.env.Origin.Created)
	if latest := m.hours.latest; latest != nil {
		next = latest.Hour + 1
		values[m.lastReady] = float64(latest.Hour.Start())
		values[m.records] = float64(latest.Stats.CountUnique)
		values[m.silent] = float64(latest.Findings.SilentCount)
		values[m.missing] = latest.Stats.PercentMissing / 100
		if percent := catalog.Drift(latest); percent != nil {
			values[m.change] = *percent / 100
		}
	}
	values[m.nextDue] = float64(catalog.Deadline(m.env.Source, next).Unix())
	for _, g := range m.ofOwner {
		if value, has := values[g]; has {
			g.WithLabelValues().Set(value)
		} else {
			g.Delete(nil) // This leaves the series with labels alone.
		}
	}
}
