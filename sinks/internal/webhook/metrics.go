package webhook

import (
	"errors"

	"github.com/prometheus/client_golang/prometheus"
)

// The outcomes of an attempt.
const delivered, failed = "delivered", "failed"

type metrics struct {
	deliveries *prometheus.CounterVec
	owner      *prometheus.GaugeVec
	oldest     *prometheus.GaugeVec // Only the owner has a series, and only while an event waits.
}

func newMetrics(registry prometheus.Registerer) (*metrics, error) {
	m := &metrics{
		deliveries: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "hourgate_webhook_deliveries_total", Help: "Attempts to post an event that have ended: delivered or failed.",
		}, []string{"webhook", "outcome"}),
		owner: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "hourgate_webhook_owner", Help: "1 if this instance delivers the webhook's events, otherwise 0.",
		}, []string{"webhook"}),
		oldest: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "hourgate_webhook_oldest_undelivered_timestamp_seconds", Help: "When the event that a webhook is trying to deliver was written.",
		}, []string{"webhook"}),
	}
	return m, errors.Join(registry.Register(m.deliveries), registry.Register(m.owner), registry.Register(m.oldest))
}

// start puts the series at zero, so that Prometheus sees a first increase, and a webhook without an owner.
func (m *metrics) start(webhook string) {
	m.owner.WithLabelValues(webhook)
	m.deliveries.WithLabelValues(webhook, delivered)
	m.deliveries.WithLabelValues(webhook, failed)
}
