package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

// countsQuarantined expects status, the event, the metric and the page's API to give an hour's count.
func (i *instance) countsQuarantined(h hour.Hour, count int, inWords string) {
	r := i.rig
	r.Helper()
	equal(r, "lines in quarantine", len(r.lines(r.names.QuarantineRoot())), count)
	r.says(0, inWords, "status", "text", h.String())

	r.events(2 * int(h-h0+1))
	out, _ := r.cli("events", "--json", "--type", "partition-good")
	lines := slices.Collect(strings.Lines(out))
	var last struct{ Data struct{ Quarantined int } }
	must(r, json.Unmarshal([]byte(lines[len(lines)-1]), &last))
	equal(r, "quarantined in the event", last.Data.Quarantined, count)

	_, body := i.get("/api/v1/sources/text/hours/" + h.String())
	var page struct{ Quarantined int }
	must(r, json.Unmarshal([]byte(body), &page))
	equal(r, "quarantined on the page", page.Quarantined, count)

	const metric = "hourgate_quarantined_records_total"
	testenv.Eventually(r, "the metric counts them", func() bool { return i.metric(metric) >= float64(count) })
	equal(r, metric, i.metric(metric), float64(count))
}

func TestMalformedMessagesAreCountedWhereTheOperatorLooks(t *testing.T) {
	r := newRig(t, 1)
	values := make(fleet, 3).records(at(h0, 0), at(h0, 62))
	r.send(slices.Concat(values[:500], []string{"not JSON", "{cut"}, values[500:])...)
	daemon := r.start()
	r.good(h0, 1080)
	daemon.countsQuarantined(h0, 2, "2 malformed messages")
}

func TestRecordsTooOldToLandAreCountedWhereTheOperatorLooks(t *testing.T) {
	r := newRig(t, 1)
	hosts := make(fleet, 3)
	r.send(hosts.records(at(h0, 0), at(h0, 70))...)
	daemon := r.start()
	r.good(h0, 1080)

	for sequence := range uint64(3) {
		r.send(record(9, sequence, at(h0-2*hour.Week, 0).Format(time.RFC3339)))
	}
	r.send(hosts.records(at(h0, 70), at(h0, 122))...)
	r.expectCheck(r.good(h0+1, 1080), "quarantine", event.Warn, "3 records")
	daemon.countsQuarantined(h0+1, 3, "3 records")
}
