//go:build real

package e2e

import (
	"fmt"
	"maps"
	"path"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

const webRequests = 2000

// browse makes each request twice, so that only their ids tell them apart, and counts them as readTable does.
func (w *webServer) browse() map[string]int {
	made := map[string]int{}
	for i := range webRequests {
		uri := fmt.Sprintf(`/%s?n=%d&q="\`, []string{"page", "page", "absent"}[i/2%3], i/2)
		made[fmt.Sprintf("GET %s %d Firefox", uri, w.request(uri))]++
	}
	return made
}

// The sums fail unless the columns have their types.
const readTable = `
import sys, duckdb
table = duckdb.read_parquet(sys.argv[1] + "/*.parquet")
table.aggregate("sum(bytes), sum(status), max(epoch(ts))").fetchall()
for row in table.filter("uri <> '/stub_status' AND hostname <> '' AND rest LIKE '%request_id%'").project(
        "method, uri, status, agent['browser_family']").fetchall():
    print(*row)
`

// judged waits for a verdict on at least so many records of h0. An earlier one may have had fewer.
func (w *webServer) judged(records int) (m *wire.Manifest) {
	w.Helper()
	testenv.Eventually(w, fmt.Sprintf("a verdict on %d records", records), func() bool {
		m, _ = w.catalog.Latest(h0)
		return m != nil && m.Stats.CountActual >= int64(records) && m.Verdict() != event.Pending
	})
	return m
}

func (w *webServer) expectTable(made map[string]int) {
	w.Helper()
	dir := w.names.InTable("refined/requests", h0)
	if out, code := w.cli("wait", "text", h0.String(), "--for", "requests", "--timeout", "2m"); code != 0 {
		w.Fatalf("the hour was not loaded: %s", out)
	}
	rows := map[string]int{}
	for line := range strings.Lines(w.run(nil, testenv.Python(w), "-c", readTable, path.Join(w.root, dir))) {
		rows[strings.TrimSpace(line)]++
	}
	if !maps.Equal(rows, made) {
		w.Errorf("the table has %d distinct rows, which are not the %d distinct requests: %.500s", len(rows), len(made), fmt.Sprint(rows))
	}
}

func TestRealWebServersGiveGoodHoursAndTables(t *testing.T) {
	s := newSite(t, 700)
	made := map[*webServer]map[string]int{}
	for _, w := range []*webServer{s.nginx, s.haproxy} {
		w.start()
		made[w] = w.browse()
	}
	s.endHour(s.nginx, s.haproxy)
	for w, timeKey := range map[*webServer]string{s.nginx: "msec", s.haproxy: "ts"} {
		m := w.judged(webRequests)
		t.Logf("%s: %d records; %s", w.counter, m.Stats.CountActual, checkOf(m, "served").Message)
		if m.Verdict() != event.Good {
			t.Fatalf("the hour is not good: %+v", m.Checks)
		}
		w.expectCheck(m, "served", event.Pass, "the hour has at least the")
		equal(t, "loss", checkOf(m, "loss").Status, event.Skipped)
		w.expectTable(made[w])

		out, code := w.cli("config", "check", "--connect")
		if code != 0 || strings.Contains(out, "warning") {
			t.Errorf("config check: exit %d:\n%s", code, out)
		}
		out, _ = w.cli("init", "--brokers", w.brokers[0], "--topic", w.topic)
		for _, want := range []string{"time: " + timeKey, "host: hostname", "sequence: null", "id: request_id", "{name: status, type: bigint}"} {
			if !strings.Contains(out, want+"\n") {
				t.Errorf("init does not write %q:\n%s", want, out)
			}
		}
	}
}

func TestRealWebServersCounterShowsTheShippersLoss(t *testing.T) {
	s := newSite(t, 710, "--drop-every", "20")
	s.nginx.start()
	s.nginx.browse()
	s.endHour(s.nginx)
	m := s.nginx.judged(webRequests * 95 / 100)
	served := checkOf(m, "served")
	t.Log(served.Message)
	s.nginx.fails(m, "served", "that the producers counted")
	// A few scrapes may be logged between the hour's end for Prometheus and its end for nginx.
	if served.Value < 4 || served.Value > 5.5 {
		t.Errorf("want a loss near 5%%, got: %s", served.Message)
	}
	for _, c := range m.Checks {
		if c.Status == event.Fail && c.Name != "served" {
			t.Errorf("%s fails too: %s", c.Name, c.Message)
		}
	}
}
