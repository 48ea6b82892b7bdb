// Package api is the read-only HTTP server.
package api

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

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

// Routes serves every route.
type Routes struct {
	http.Handler
	sources sources
}

// Handler returns an instance's routes.
func Handler(in Instance) *Routes {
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
	return &Routes{mux, s}
}

// The first reading ahead waits until the roles have started.
const firstReadAhead, readAheadEvery = 30 * time.Second, 10 * time.Minute

// ReadAhead reads the recent hours now and then until ctx ends, so that the first visitor need not wait for a
// week of manifests. It leaves a bucket alone, where each request costs money.
func (r *Routes) ReadAhead(ctx context.Context) {
	if _, is := r.sources.instance.Store.(store.Bucket); is {
		return
	}
	for wait := firstReadAhead; ; wait = readAheadEvery {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
			r.sources.standings(0)
		}
	}
}
