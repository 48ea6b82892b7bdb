package api

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hourgate/hourgate/internal/ops/attention"
)

// scrapePatience is how long a scrape waits for storage. It then takes the reading before.
const scrapePatience = time.Second

var needsAttention = prometheus.NewDesc("hourgate_needs_attention",
	"What needs somebody, as status --bad lists it: hours, loads or problems, by kind.", []string{"source", "kind"}, nil)

// attentionMetric reads storage only when it is scraped, and shares its readings with the page.
type attentionMetric struct{ sources }

func (attentionMetric) Describe(out chan<- *prometheus.Desc) { out <- needsAttention }

func (m attentionMetric) Collect(out chan<- prometheus.Metric) {
	for i, r := range m.standings(scrapePatience) {
		name := m.all[i].config.Name
		counts := attention.Counts(attention.Merge(m.itemsOf(name, r)))
		for _, kind := range attention.Kinds() {
			out <- prometheus.MustNewConstMetric(needsAttention, prometheus.GaugeValue, float64(counts[kind]), name, string(kind))
		}
	}
}

// undelivered returns, by webhook, when the oldest event that this instance has yet to deliver was written.
func undelivered(metrics prometheus.Gatherer) map[string]time.Time {
	written := map[string]time.Time{}
	families, _ := metrics.Gather() // With an error it still returns the metrics that it could gather.
	for _, family := range families {
		if family.GetName() != "hourgate_webhook_oldest_undelivered_timestamp_seconds" {
			continue
		}
		for _, m := range family.GetMetric() {
			written[m.GetLabel()[0].GetValue()] = time.Unix(int64(m.GetGauge().GetValue()), 0)
		}
	}
	return written
}
