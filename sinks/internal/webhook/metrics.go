package webhook

import (
	"errors"

	"github.com/prometheus/client_golang/prometheus"
)

// The outcomes of an attempt.
const delivered, failed = "delivered", "failed"

type metrics struct {
	deliveries *prometheus.CounterVec
	oldest     *prometheus.GaugeVec // Only the owner has a series, and only while an event waits.
}

func newMetrics(registry prometheus.Registerer) (*metrics, error) {
	m := &metrics{
		deliveries: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "hourgate_webhook_deliveries_total", Help: "Attempts to post an event that have ended: delivered or failed.",
		}, []string{"webhook", "outcome"}),
		oldest: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "hourgate_webhook_oldest_undelivered_timestamp_seconds", Help: "When the event that a webhook is trying to deliver was written.",
		}, []string{"webhook"}),
	}
	return m, errors.Join(registry.Register(m.deliveries), registry.Register(m.oldest))
}

// start puts the counters at zero, so that Prometheus sees their first increase.
func (m *metrics) start(webhook string) {
	m.deliveries.WithLabelValues(webhook, delivered)
	m.deliveries.WithLabelValues(webhook, failed)
}
