// Package api is the read-only HTTP server.
package api

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/storage/store"
)

// Instance is what a daemon shows over HTTP.
type Instance struct {
	Metrics prometheus.Gatherer
	// Problems returns what keeps it from being ready.
	Problems func() []string
	Config   *config.Config
	// ConfigFile is named in the commands that the page suggests, unless it is empty.
	ConfigFile string
	Store      store.Store
	Kafka      *kafka.Cluster
}

// Handler serves every route.
func Handler(in Instance) http.Handler {
	mux := http.NewServeMux()
	s, own := newSources(in), prometheus.NewRegistry()
	own.MustRegister(attentionMetric{s})
	mux.Handle("GET /metrics", promhttp.HandlerFor(prometheus.Gatherers{in.Metrics, own}, promhttp.HandlerOpts{MaxRequestsInFlight: 8}))
	mux.Handle("GET /api/v1/events", newEventStreams(in))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if lines := in.Problems(); len(lines) > 0 {
			http.Error(w, strings.Join(lines, "\n"), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	s.route(mux)
	routePage(mux)
	return mux
}
