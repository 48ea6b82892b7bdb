package role

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
)

// Health knows which of an instance's tasks are failing. The zero value is ready to use.
type Health struct {
	mutex   sync.Mutex
	failing map[task]error
}

type task struct{ source, role, name string }

// Problems returns one line for each task that has failed and not yet recovered.
func (h *Health) Problems() []string {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	var lines []string
	for t, err := range h.failing {
		if err != nil && t.source == "" {
			lines = append(lines, fmt.Sprintf("%s, %s: %v", t.role, t.name, err))
		} else if err != nil {
			lines = append(lines, fmt.Sprintf("source %s, %s: %v", t.source, t.role, err))
		}
	}
	slices.Sort(lines)
	return lines
}

func (h *Health) set(t task, err error) (wasFailing bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.failing == nil {
		h.failing = map[task]error{}
	}
	wasFailing = h.failing[t] != nil
	h.failing[t] = err
	return wasFailing
}

var stalled = prometheus.NewDesc("hourgate_stalled_tasks",
	"Tasks of this instance that have failed and are being retried.", []string{"source", "role"}, nil)

// Describe makes Health a Prometheus collector.
func (*Health) Describe(out chan<- *prometheus.Desc) { out <- stalled }

// Collect makes Health a Prometheus collector.
func (h *Health) Collect(out chan<- prometheus.Metric) {
	h.mutex.Lock()
	failing := maps.Clone(h.failing)
	h.mutex.Unlock()
	counts := map[task]float64{}
	for t, err := range failing {
		t.name = ""
		counts[t] += 0
		if err != nil {
			counts[t]++
		}
	}
	for t, count := range counts {
		out <- prometheus.MustNewConstMetric(stalled, prometheus.GaugeValue, count, t.source, t.role)
	}
}
