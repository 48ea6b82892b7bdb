package api

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hourgate/hourgate/internal/config"
)

func TestAProblemFailsReadinessOnly(t *testing.T) {
	var problems []string
	registry := prometheus.NewRegistry()
	registry.MustRegister(prometheus.NewCounter(prometheus.CounterOpts{Name: "things_total"}))
	handler := Handler(Instance{Config: config.Default(), Metrics: registry, Problems: func() []string { return problems }})
	want := func(method, path string, status int, body string) {
		t.Helper()
		got := httptest.NewRecorder()
		handler.ServeHTTP(got, httptest.NewRequest(method, path, nil))
		if got.Code != status || !strings.Contains(got.Body.String(), body) {
			t.Errorf("%s %s: got %d %q, want %d %q", method, path, got.Code, got.Body, status, body)
		}
	}
	want(http.MethodGet, "/readyz", http.StatusOK, "ok")
	problems = []string{"source text, gate: disk full"}
	want(http.MethodGet, "/readyz", http.StatusServiceUnavailable, "disk full")
	want(http.MethodGet, "/healthz", http.StatusOK, "ok")
	want(http.MethodGet, "/metrics", http.StatusOK, "things_total 0")
	want(http.MethodPost, "/metrics", http.StatusMethodNotAllowed, "")
}
