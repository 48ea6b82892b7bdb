package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// recounted has an hour's statistics rebuilt from its files, and expects the figures that it had.
func (r *rig) recounted(daemon *instance, m *wire.Manifest) {
	r.Helper()
	r.says(0, m.Hour.String(), "verify", "text", m.Hour.String())
	daemon.stop()
	r.takeAway(r.names.Sets(m.Hour))
	r.start()
	again := r.rule("recheck", m.Hour)
	again.Stats.Revision = m.Stats.Revision
	equal(r, "the figures after a rebuild", again.Stats, m.Stats)
}

func TestEnvelopesPrefixesAndDottedKeys(t *testing.T) {
	r := newRig(t, 2)
	r.source = ", fields: {root: payload, time: at, host: host.name, sequence: event.n}"
	var landed []string
	for n := range 372 {
		line := fmt.Sprintf(`{"schema":{},"payload":{"at":%d,"host.name":"a","event":{"n":%d.0}}}`, at(h0, 0).Add(time.Duration(n)*10*time.Second).UnixNano(), n+1)
		r.send([]string{"", "\ufeff", "\x00\x00\x00\x00\n"}[n%3] + line)
		landed = append(landed, line)
	}
	daemon := r.start()
	m := r.good(h0, 360)
	r.expectCheck(m, "loss", event.Pass, "no record is missing")
	equal(r, "the lines, without prefixes", slices.Equal(slices.Sorted(slices.Values(r.lines(r.names.Raw(h0)))), slices.Sorted(slices.Values(landed[:360]))), true)
	r.recounted(daemon, m)
}

func TestTheHourThatSummerTimeRepeatsStaysTwoHours(t *testing.T) {
	r := newRig(t, 1)
	r.source = ", time_zone: America/New_York"
	zone, err := time.LoadLocation("America/New_York")
	must(t, err)
	first := hour.Of(time.Date(2025, time.November, 2, 5, 0, 0, 0, time.UTC)) // One o'clock in New York, as is the next.
	var values []string
	for n := range 4 * 360 {
		values = append(values, record(0, uint64(n), at(first-1, 0).Add(time.Duration(n)*10*time.Second).In(zone).Format(time.DateTime)))
	}
	r.send(values...)
	daemon := r.start()
	r.good(first, 360)
	r.recounted(daemon, r.good(first+1, 360))
}

func TestNumbersCanBeGivenUp(t *testing.T) {
	r := newRig(t, 1)
	hosts := make(fleet, 2)
	r.send(hosts.records(at(h0, 0), at(h0, 62))...)
	daemon := r.start()
	r.expectCheck(r.good(h0, 720), "loss", event.Pass, "no record is missing")
	daemon.stop()

	r.source = ", fields: {host: null, sequence: null, id: uri_path}"
	_, rest := threeInTen(hosts.records(at(h0, 62), at(h0+2, 62)))
	r.send(rest...)
	daemon = r.start()
	m := r.good(h0+2, 504)
	r.expectCheck(m, "loss", event.Skipped, "fields.sequence is null")
	equal(r, "lost", m.Stats.CountLost, 0)
	for _, h := range []hour.Hour{h0, h0 + 1} {
		r.says(0, h.String(), "verify", "text", h.String())
	}
	r.recounted(daemon, m)

	r.source = ", time_zone: Europe/Paris"
	r.says(2, "restore time_zone", "config", "check", "--connect")
}

func TestAvroIsNamedAtOnceAndKept(t *testing.T) {
	r := newRig(t, 1)
	r.send("\x00\x00\x00\x00\x07\x06cp1\x0e")
	daemon := r.start()
	r.statusWhen("the status names Avro", func(s *wire.Status) bool { return strings.Contains(problems(s), "Avro") })
	equal(r, "the log names Avro", strings.Contains(daemon.log(), "Avro"), true)

	r.send(make(fleet, 1).records(at(h0, 0), at(h0, 62))...)
	r.statusWhen("the problem has gone", func(s *wire.Status) bool { return len(s.Problems) == 0 })
}

func TestTheCountersAnswerIsKeptForLaterRevisions(t *testing.T) {
	r := newRig(t, 1)
	var asked atomic.Int64
	prometheus := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.FormValue("time") == fmt.Sprint(h0.End()) && asked.Add(1) == 1 {
			equal(r, "query", request.FormValue("query"), "served{source='text'}")
			fmt.Fprint(w, `{"status":"success","data":{"resultType":"vector","result":[
				{"metric":{"host":"cp0"},"value":[0,"360"]},{"metric":{"host":"cp1"},"value":[0,"360"]},{"metric":{"host":"cp2"},"value":[0,"360"]}]}}`)
			return
		}
		fmt.Fprint(w, `{"status":"success","data":{"resultType":"vector","result":[]}}`)
	}))
	t.Cleanup(prometheus.Close)
	r.source = fmt.Sprintf(`, fields: {sequence: null}, checks: {served: {prometheus: %q, query: "served{source='${source}'}", retries: 0}}`, prometheus.URL)
	r.send(make(fleet, 2).records(at(h0, 0), at(h0+1, 62))...)
	r.start()
	r.fails(r.verdict(h0, 1), "served", "360 from cp2")
	r.expectCheck(r.verdict(h0+1, 1), "served", event.Error, "no series")

	r.send(make(fleet, 1).recordsAs(2, at(h0, 0), at(h0, 60))...)
	r.expectCheck(r.endsGood(h0, 1080), "served", event.Pass, "at least the 1,080")
	equal(r, "questions about the hour", asked.Load(), 1)
}
