//go:build real

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/hourgate/hourgate/internal/test/testenv"
)

// site is what web.sh runs. The web servers' clocks begin ten minutes before the end of h0.
type site struct {
	*testing.T
	port           int
	clock          string
	nginx, haproxy *webServer
	exited         chan struct{}
}

// webServer is one of the site's, with a deployment that imports its log.
type webServer struct {
	*rig
	url, counter string
	// shift is how much later Prometheus's clock is than the server's, in milliseconds.
	shift atomic.Int64
}

func newSite(t *testing.T, portsAboveBroker int, options ...string) *site {
	t.Parallel()
	brokers := testenv.Kafka(t)
	_, brokerPort, err := net.SplitHostPort(brokers[0])
	must(t, err)
	port, err := strconv.Atoi(brokerPort)
	must(t, err)
	dir := t.TempDir()
	s := &site{T: t, port: port + portsAboveBroker, clock: filepath.Join(dir, "clock"), exited: make(chan struct{})}
	s.nginx = &webServer{rig: rigOn(t, brokers, t.TempDir(), 1), url: s.url(0), counter: "nginx_http_requests_total"}
	s.haproxy = &webServer{rig: rigOn(t, brokers, t.TempDir(), 1), url: s.url(1), counter: `haproxy_frontend_http_requests_total{proxy="web"}`}
	s.useRecipe(s.nginx, "hourgate-nginx.yaml")
	s.useRecipe(s.haproxy, "hourgate-haproxy.yaml")
	s.setClocks((h0 + 1).Time().Add(-10 * time.Minute))

	var output bytes.Buffer
	cmd := exec.Command("../../../deployments/local/web.sh", append(options, "--clock", s.clock,
		"--nginx-topic", s.nginx.topic, "--haproxy-topic", s.haproxy.topic, dir, strconv.Itoa(s.port), brokers[0])...)
	cmd.Stdout, cmd.Stderr = &output, &output
	must(t, cmd.Start())
	go func() {
		_ = cmd.Wait()
		close(s.exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		if <-s.exited; t.Failed() {
			t.Logf("web.sh: %s", &output)
			logs, _ := filepath.Glob(filepath.Join(dir, "*.out"))
			for _, name := range logs {
				text, _ := os.ReadFile(name)
				t.Logf("%s:\n%s", filepath.Base(name), text)
			}
		}
	})
	// Requests before the first scrape would not be in the counter's increase.
	s.await(s.nginx.counter)
	s.await(s.haproxy.counter)
	return s
}

func (s *site) url(port int) string { return fmt.Sprintf("http://127.0.0.1:%d", s.port+port) }

func (s *site) setClocks(now time.Time) {
	must(s, os.WriteFile(s.clock+".new", fmt.Appendf(nil, "%+d\n", now.Unix()-time.Now().Unix()), 0o600))
	must(s, os.Rename(s.clock+".new", s.clock))
}

// useRecipe gives a deployment the fields, checks and loaders of a shipped configuration. Only the address of
// Prometheus changes, to a proxy that shifts the time that is asked for.
func (s *site) useRecipe(w *webServer, name string) {
	proxy := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, request *http.Request) {
		at, err := strconv.ParseFloat(request.FormValue("time"), 64)
		if err != nil {
			http.Error(answer, err.Error(), http.StatusBadRequest)
			return
		}
		request.Form.Set("time", time.UnixMilli(int64(at*1000)+w.shift.Load()).Format(time.RFC3339Nano))
		response, err := http.PostForm(s.url(2)+request.URL.Path, request.Form)
		if err != nil {
			http.Error(answer, err.Error(), http.StatusBadGateway)
			return
		}
		defer response.Body.Close()
		answer.WriteHeader(response.StatusCode)
		_, _ = io.Copy(answer, response.Body)
	}))
	s.Cleanup(proxy.Close)

	text, err := os.ReadFile(filepath.Join("../../../deployments/examples/web", name))
	must(s, err)
	var recipe struct {
		Sources []map[string]any
		Loaders []any
	}
	must(s, yaml.Unmarshal(bytes.Replace(text, []byte("http://127.0.0.1:9090"), []byte(proxy.URL), 1), &recipe))
	inline := func(value any) string {
		text, err := json.Marshal(value)
		must(s, err)
		return string(text)
	}
	for key, value := range recipe.Sources[0] {
		if key != "name" && key != "topics" {
			w.source += fmt.Sprintf(", %s: %s", key, inline(value))
		}
	}
	w.extra = "loaders: " + inline(recipe.Loaders)
}

// await returns a query's value, once Prometheus is up and has one.
func (s *site) await(query string) (value float64) {
	s.Helper()
	testenv.Eventually(s, "data for "+query, func() bool {
		select {
		case <-s.exited:
			s.Fatal("web.sh has ended")
		default:
		}
		response, err := http.PostForm(s.url(2)+"/api/v1/query", url.Values{"query": {query}})
		if err != nil {
			return false
		}
		defer response.Body.Close()
		var answer struct {
			Data struct {
				Result []struct{ Value [2]json.Number }
			}
		}
		if json.NewDecoder(response.Body).Decode(&answer) != nil || len(answer.Data.Result) == 0 {
			return false
		}
		value, err = answer.Data.Result[0].Value[1].Float64()
		return err == nil
	})
	return value
}

// endHour moves the servers' clocks past the end of h0, and has them log some requests there.
//
// For Prometheus, the hour ends exactly at a scrape that has seen all its requests. Otherwise increase would
// extrapolate over up to one scrape interval, which is a large part of a test's few seconds of traffic.
func (s *site) endHour(servers ...*webServer) {
	end, now := (h0 + 1).Time(), time.Now().UnixMilli()
	for _, w := range servers {
		scraped := s.await(fmt.Sprintf("round(timestamp(%s) * 1000) > %d", w.counter, now))
		w.shift.Store(int64(scraped) - end.UnixMilli())
	}
	s.setClocks(end.Add(time.Minute))
	for _, w := range servers {
		for range 100 {
			w.request("/next-hour")
		}
	}
}

// request returns the status.
func (w *webServer) request(uri string) int {
	request, err := http.NewRequestWithContext(w.Context(), http.MethodGet, w.url+uri, nil)
	must(w, err)
	request.Header.Set("User-Agent", `Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0 "quoted", \ é`)
	response, err := http.DefaultClient.Do(request)
	must(w, err)
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	must(w, err)
	return response.StatusCode
}
