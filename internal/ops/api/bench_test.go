package api

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/wire"
)

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// writeYear gives a source a year of good hours of 12 files, each loaded. To save time and space, the documents
// of hours older than 16 days are links to one. A page that opened them would find them damaged.
func writeYear(b *testing.B, root string, names layout.Source) {
	write := func(name string, document any, sameAs string) {
		file := filepath.Join(root, name)
		check(b, os.MkdirAll(filepath.Dir(file), 0o700))
		if sameAs != "" {
			check(b, os.Link(filepath.Join(root, sameAs), file))
		} else {
			check(b, os.WriteFile(file, wire.Marshal(document), 0o600))
		}
	}
	now := hour.Of(time.Now())
	write(names.Status(), wire.Status{UpdatedAt: time.Now().Add(time.Hour)}, "")
	for h := now; h > now-365*24; h-- {
		if h < now-16*24 {
			write(names.Manifest(h, 1), nil, names.Manifest(now, 1))
			write(names.Receipt("refine", h), nil, names.Receipt("refine", now))
			continue
		}
		m := wire.Manifest{Source: names.Name(), Hour: h, Revision: 1, ReadyAt: h.Time(), Stats: event.Stats{Verdict: event.Good, CountUnique: 1e6}}
		for p := range 12 {
			name := fmt.Sprintf("%s/logs.%d.0.%020d.json.gz", names.Raw(h), p, h)
			m.Files = append(m.Files, wire.File{Name: name, Path: filepath.Join(root, name), Records: 1e5, Bytes: 1e7, Checksum: "crc32c:01234567", Offsets: wire.Offsets{Last: 1e9}})
		}
		for _, name := range strings.Fields("empty coverage outage loss duplicates incomplete silent_hosts drift") {
			m.Checks = append(m.Checks, event.Check{Name: name, Status: event.Pass, Message: "0 of 1,000,000 records (0%)"})
		}
		write(names.Manifest(h, 1), m, "")
		write(names.Receipt("refine", h), wire.Receipt{State: wire.LoadSucceeded, Revision: 1, Digest: m.Digest(), Attempts: []wire.Attempt{{Started: h.Time()}}}, "")
	}
}

// BenchmarkFirstLoad makes the requests of a browser that opens the page, with 50 sources and a year of each.
func BenchmarkFirstLoad(b *testing.B) {
	sources := make([]string, 50)
	for i := range sources {
		sources[i] = fmt.Sprintf("{name: s%d, topics: [t%[1]d]}", i)
	}
	cfg, err := config.Parse("test", []byte(`{kafka: {brokers: ["127.0.0.1:1"]}, storage: {root: /unused},
  loaders: [{name: refine, type: refine}], sources: [`+strings.Join(sources, ", ")+"]}"))
	check(b, err)
	root := b.TempDir()
	for i := range cfg.Sources {
		writeYear(b, root, layout.For(cfg.Name, &cfg.Sources[i]))
	}
	s, err := backend.Open(root)
	check(b, err)
	files, err := page.ReadDir("page")
	check(b, err)
	start := func() http.Handler {
		return Handler(Instance{Config: cfg, Store: s, Metrics: prometheus.NewRegistry(), Problems: func() []string { return nil }})
	}
	load := func(b *testing.B, handler http.Handler) {
		get := func(path string) string {
			got := httptest.NewRecorder()
			handler.ServeHTTP(got, httptest.NewRequest(http.MethodGet, path, nil))
			return got.Body.String()
		}
		for _, file := range files {
			get("/page/" + file.Name())
		}
		overview := get("/api/v1/overview")
		for strings.Contains(overview, `"late":true`) {
			overview = get("/api/v1/overview")
		}
		if !strings.Contains(overview, "All is well") {
			b.Fatalf("the overview is %.500s", overview)
		}
	}
	b.Run("just started", func(b *testing.B) {
		for b.Loop() {
			load(b, start())
		}
	})
	b.Run("already running", func(b *testing.B) {
		handler := start()
		load(b, handler) // It reads what ReadAhead does.
		for b.Loop() {
			b.StopTimer()
			time.Sleep(freshFor) // So that storage is read again.
			b.StartTimer()
			load(b, handler)
		}
	})
}
