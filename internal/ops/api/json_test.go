package api

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

const hoursPath = "/api/v1/sources/text/hours"

// site is the handler over a storage root. Its clock is synctest's, and starts at 2000-01-01T00.
type site struct {
	*testing.T
	store.Store
	names        layout.Source
	handler      *Routes
	now          hour.Hour
	opens, lists atomic.Int64
	hang         chan struct{}
}

func withSite(t *testing.T, test func(*site)) {
	synctest.Test(t, func(t *testing.T) {
		cfg, err := config.Parse("test", []byte(`{kafka: {brokers: ["127.0.0.1:1"]}, storage: {root: /unused},
  sources: [{name: text, topics: [logs]}], loaders: [{name: refine, type: refine}]}`))
		if err != nil {
			t.Fatal(err)
		}
		s := &site{T: t, names: layout.For(cfg.Name, &cfg.Sources[0]), now: hour.Of(time.Now())}
		if s.Store, err = backend.Open(t.TempDir()); err != nil {
			t.Fatal(err)
		}
		s.handler = Handler(Instance{Metrics: prometheus.NewRegistry(), Problems: func() []string { return nil }, Config: cfg, Store: s})
		test(s)
	})
}

func (s *site) Open(name string) (store.Reader, error) {
	if s.opens.Add(1); s.hang != nil {
		<-s.hang
	}
	return s.Store.Open(name)
}

func (s *site) List(dir string) ([]fs.FileInfo, error) {
	s.lists.Add(1)
	return s.Store.List(dir)
}

func (s *site) put(name string, value any) {
	file := s.URL(name)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		s.Fatal(err)
	}
	if err := os.WriteFile(file, wire.Marshal(value), 0o600); err != nil {
		s.Fatal(err)
	}
}

func (s *site) ready(h hour.Hour, verdict event.Verdict) {
	s.put(s.names.Manifest(h, 1), wire.Manifest{Source: "text", Hour: h, Revision: 1, Stats: event.Stats{Verdict: verdict}})
}

func (s *site) get(path string) *httptest.ResponseRecorder {
	got := httptest.NewRecorder()
	s.handler.ServeHTTP(got, httptest.NewRequest(http.MethodGet, path, nil))
	return got
}

func (s *site) want(path string, status int, parts ...string) {
	s.Helper()
	got := s.get(path)
	for _, part := range parts {
		if got.Code != status || !strings.Contains(got.Body.String(), part) || !json.Valid(got.Body.Bytes()) {
			s.Errorf("%s: got %d %.900s, want %d with %s", path, got.Code, got.Body, status, part)
		}
	}
}

func TestPagesListEveryHourOnce(t *testing.T) {
	withSite(t, func(s *site) {
		want := []string{fmt.Sprint(s.now, " open")}
		history := map[hour.Hour]event.Stats{}
		for h := s.now - 1; h > s.now-80; h-- {
			if history[h] = (event.Stats{}); h > s.now-60 && h%7 != 0 {
				s.ready(h, event.Good)
				want = append(want, fmt.Sprint(h, " good"))
			} else {
				want = append(want, fmt.Sprint(h, " imported"))
			}
		}
		s.put(s.names.History(), wire.History{Hours: history})
		s.put(s.names.Status(), wire.Status{Open: []wire.OpenHour{{Hour: s.now - 1}, {Hour: s.now}}})
		for _, limit := range []int{1, 7, 24, 80, maxPage} {
			var got []string
			for next := fmt.Sprint("hours?limit=", limit); next != ""; {
				var page hoursPage
				if err := json.Unmarshal(s.get("/api/v1/sources/text/"+next).Body.Bytes(), &page); err != nil || len(page.Hours) == 0 || len(page.Hours) > limit {
					s.Fatalf("%s: %d hours, %v", next, len(page.Hours), err)
				}
				for _, h := range page.Hours {
					got = append(got, fmt.Sprint(h.Hour, " ", h.State))
				}
				next = page.Next
			}
			if fmt.Sprint(got) != fmt.Sprint(want) {
				s.Errorf("limit %d:\n got %v\nwant %v", limit, got, want)
			}
		}
	})
}

func TestErrorsAreJSONAndNameTheCause(t *testing.T) {
	withSite(t, func(s *site) {
		s.want("/api/v1/sources/txet/hours", 404, `no source \"txet\"`)
		s.want("/api/v1/hours", 404, "no route")
		s.want(hoursPath+"/1999-01-01T00", 404, "has no hour 1999-01-01T00")
		s.want(hoursPath+"/noon", 400, "is not an hour")
		s.want(hoursPath+"?before=noon", 400, "before: ")
		s.want(hoursPath+"/1999-01-01T00?rows=0", 400, "rows must be a number from 1 to 10000")
		s.want(hoursPath+"?limit=1001", 400, "limit must be a number from 1 to 1000")
		s.put(s.names.Status(), "damaged")
		s.want(hoursPath, 500, s.names.Status())
		s.want("/api/v1/sources", 200, `"stale":true`, `"error":`)
	})
}

func TestASilentSourceTurnsStaleAndOverdue(t *testing.T) {
	withSite(t, func(s *site) {
		s.ready(s.now-1, event.Good)
		s.put(s.names.Status(), wire.Status{UpdatedAt: time.Now()})
		s.want("/api/v1/sources", 200, `"stale":false,"last_ready":"1999-12-31T23","due":"1999-12-31T22"}`)
		time.Sleep(90 * time.Minute)
		s.want("/api/v1/sources", 200, `"stale":true`, `"due":"1999-12-31T23"}`)
		time.Sleep(time.Minute)
		s.want("/api/v1/sources", 200, `"overdue":{"hour":"2000-01-01T00"`)
		s.put(s.names.Status(), wire.Status{Open: []wire.OpenHour{{Hour: s.now, WaitsFor: []string{"host cp1"}}, {Hour: s.now + 1}}})
		s.want(hoursPath, 200, `T01","state":"open","records"`, `T00","state":"open","overdue":true`)
		s.want(hoursPath+"/2000-01-01T00", 200, `"overdue":true`, "host cp1")
	})
}

func TestAnHourGivesItsLargestGaps(t *testing.T) {
	withSite(t, func(s *site) {
		s.ready(s.now, event.Bad)
		s.put(s.names.Gaps(s.now), wire.Gaps{Total: 2, Gaps: []wire.Gap{{Host: "a", InHour: 1}, {Host: "b", InHour: 9, First: 1<<64 - 10}}})
		s.want(hoursPath+"/2000-01-01T00?rows=1", 200, `"state":"bad"`, `"gaps":[{"host":"b","first":18446744073709551606`, `Z"}],"gaps_total":2`)
	})
}

func TestOnlyChangedFilesAreReadAgain(t *testing.T) {
	withSite(t, func(s *site) {
		for h := s.now - 48; h < s.now; h++ {
			s.ready(h, event.Pending)
			s.put(s.names.Receipt("refine", h), wire.Receipt{State: wire.LoadRunning})
		}
		s.want(hoursPath, 200, `"state":"pending"`, `"state":"running"`)
		s.opens.Store(0)
		s.lists.Store(0)
		for range 50 {
			s.get(hoursPath)
		}
		s.ready(s.now-1, event.Bad)
		s.put(s.names.Receipt("refine", s.now-2), wire.Receipt{State: wire.LoadFailed})
		time.Sleep(freshFor)
		s.want(hoursPath, 200, `"state":"bad"`, `"state":"failed"`)
		// The status, the loaders' progress and the two files; the list of days, and two days' manifests and receipts.
		if opens, lists := s.opens.Load(), s.lists.Load(); opens != 4 || lists != 5 {
			s.Errorf("51 requests opened %d files and listed %d folders, want 4 and 5", opens, lists)
		}
	})
}

func TestHungStorageIsAskedLittleAndTimesOut(t *testing.T) {
	withSite(t, func(s *site) {
		s.hang = make(chan struct{})
		var waiting sync.WaitGroup
		ask := func(n int) {
			waiting.Go(func() {
				s.want(fmt.Sprint(hoursPath, "?limit=", 1+n%maxReads), 504, "storage did not answer within 20s")
			})
		}
		for n := range maxRequests - 1 {
			ask(n)
		}
		synctest.Wait()
		s.want("/api/v1/sources", 503, "16 readings of storage")
		ask(0)
		synctest.Wait()
		s.want(hoursPath+"?limit=1", 503, "256 requests")
		if waiting.Wait(); s.opens.Load() != maxReads {
			s.Errorf("storage was asked %d times, want %d", s.opens.Load(), maxReads)
		}
		close(s.hang)
		synctest.Wait()
		s.want("/api/v1/sources", 200, `"source":"text"`)
	})
}

func TestThePageIsServedUnderItsPolicy(t *testing.T) {
	withSite(t, func(s *site) {
		for path, kind := range map[string]string{"/": "text/html", "/page/main.js": "javascript", "/page/style.css": "text/css"} {
			got := s.get(path)
			if got.Code != 200 || !strings.Contains(got.Header().Get("Content-Type"), kind) || !strings.HasPrefix(got.Header().Get("Content-Security-Policy"), "default-src 'none'") {
				s.Errorf("%s: got %d %v", path, got.Code, got.Header())
			}
		}
	})
}
