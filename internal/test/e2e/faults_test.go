package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

// patient keeps records uncommitted, and partitions from being quiet, for as long as a test lasts.
const patient = "{idle_after: 1h}"

// hasRead waits until the gate has been told that all that was sent is read.
func (r *rig) hasRead() {
	r.Helper()
	testenv.Eventually(r, "everything is read", func() bool {
		status, _ := r.catalog.Status()
		if status == nil {
			return false
		}
		var read int64
		for _, p := range status.Partitions {
			read += p.Read
		}
		return read == int64(len(r.sent))
	})
}

// wholeHours expects the first hours of a fleet's values to be good, landed once and announced once.
func (r *rig) wholeHours(hours int, hosts fleet, values []string) {
	r.Helper()
	var want []string
	for i := range hours {
		r.good(h0+hour.Hour(i), 360*len(hosts))
		want = append(want, fmt.Sprintf("%d/1/partition-ready %d/1/partition-good", i, i))
	}
	r.landedOnce(values[:hours*360*len(hosts)])
	equal(r, "events", announced(r.events(2*hours)), strings.Join(want, " "))
	r.says(0, "sound", "verify", "text", fmt.Sprintf("%s..%s", h0, h0+hour.Hour(hours-1)))
}

func TestFrozenInstanceWakes(t *testing.T) { frozenInstanceWakes(newRig(t, 2)) }

func frozenInstanceWakes(r *rig) {
	hosts := make(fleet, 3)
	values := hosts.records(at(h0, 0), at(h0, 122))
	r.readiness = patient
	r.send(values[:500]...)
	frozen := r.start()
	r.hasRead()
	equal(r, "committed before the freeze", frozen.metric("hourgate_records_total"), 0)
	frozen.signal(syscall.SIGSTOP)

	r.readiness = quick
	r.start()
	r.send(values[500:1500]...)
	r.good(h0, 1080)
	frozen.signal(syscall.SIGCONT)
	frozen.stop() // It commits what it holds, if it can.
	r.send(values[1500:]...)
	r.wholeHours(2, hosts, values)
}

func TestGateDownWhileConsumersGoOn(t *testing.T) {
	down := newRig(t, 2)
	live := rigOn(t, down.brokers, t.TempDir(), 2)
	gateDown(down, live)
}

func gateDown(down, live *rig) {
	values := make(fleet, 2).records(at(h0, 0), at(h0, 4*60+2))
	values = append(values[:1000], values[1100:]...) // The second hour loses some.
	gate := down.start("--roles", "gate")
	testenv.Eventually(down, "the gate has run", func() bool { return down.exists(down.names.Status()) })
	gate.kill()
	consumers := down.start("--roles", "consumer")
	live.start()
	down.send(values...)
	live.send(values...)
	testenv.Eventually(down, "all is committed", func() bool { return consumers.metric("hourgate_records_total") == float64(len(values)) })
	live.verdict(h0+3, 1)
	equal(down, "staged", len(down.lines(down.names.Staging())), len(values))

	down.start("--roles", "gate")
	for h := h0; h < h0+4; h++ {
		got, want := down.verdict(h, 1), live.verdict(h, 1)
		equal(down, h.String(), fmt.Sprint(got.Basis, got.Stats, got.Checks), fmt.Sprint(want.Basis, want.Stats, want.Checks))
		equal(down, "bad", got.Verdict() == event.Bad, h == h0+1)
	}
	down.landedOnce(values[:4*720-100])
	equal(down, "events", announced(down.events(8)), announced(live.events(8)))
}

func TestSubscriberDownForSixHours(t *testing.T) { subscriberDown(newRig(t, 2)) }

func subscriberDown(r *rig) {
	subscribe := func(n int) string {
		client := r.newClient(kgo.ConsumerGroup(r.name+"-subscriber"), kgo.ConsumeTopics(r.names.EventsTopic()),
			kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.DisableAutoCommit())
		defer client.Close()
		var events []event.Event
		for len(events) < n {
			fetches := client.PollFetches(r.Context())
			must(r, fetches.Err())
			for _, record := range fetches.Records() {
				var e event.Event
				must(r, json.Unmarshal(record.Value, &e))
				events = append(events, e)
			}
		}
		must(r, client.CommitUncommittedOffsets(r.Context()))
		return announced(events)
	}
	hosts := make(fleet, 2)
	r.start()
	r.send(hosts.records(at(h0, 0), at(h0, 62))...)
	r.events(2)
	equal(r, "before", subscribe(2), "0/1/partition-ready 0/1/partition-good")

	r.send(hosts.records(at(h0, 62), at(h0+7, 2))...)
	r.events(14)
	var want []string
	for i := 1; i <= 6; i++ {
		want = append(want, fmt.Sprintf("%d/1/partition-ready %d/1/partition-good", i, i))
	}
	equal(r, "after", subscribe(12), strings.Join(want, " "))
}

func TestRootRefusesOtherSettings(t *testing.T) { rootRefusesOtherSettings(newRig(t, 1)) }

func rootRefusesOtherSettings(r *rig) {
	first := r.start()
	name := r.name
	r.name = "second"
	r.says(2, fmt.Sprintf("belongs to deployment %q", name), "run")
	r.name = name
	for setting, cause := range map[string]string{
		", fields: {time: born}":                          "born",
		", path: 'other/${YEAR}/${MONTH}/${DAY}/${HOUR}'": "other/${YEAR}",
	} {
		r.source = setting
		r.says(2, cause, "run")
		r.says(2, "give the source a new name", "run")
	}
	r.source = ""
	hosts := make(fleet, 1)
	values := hosts.records(at(h0, 0), at(h0, 62))
	r.send(values...)
	r.wholeHours(1, hosts, values)
	first.stop()
}

func TestLostGateOffsetsRepeatNoEvent(t *testing.T) { lostGateOffsets(newRig(t, 2)) }

func lostGateOffsets(r *rig) {
	hosts := make(fleet, 2)
	values := hosts.records(at(h0, 0), at(h0, 122))
	r.send(values[:800]...)
	daemon := r.start()
	r.events(2)
	daemon.stop()
	testenv.Eventually(r, "the gate's group is deleted", func() bool {
		_, err := r.admin.DeleteGroup(r.Context(), r.names.Group("gate"))
		return err == nil
	})
	r.start()
	r.send(values[800:]...)
	r.wholeHours(2, hosts, values)
}
