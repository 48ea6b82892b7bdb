package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

func TestMessagesThatAreNotJSON(t *testing.T) {
	r := newRig(t, 2)
	hosts := make(fleet, 1)
	good := hosts.records(at(h0, 0), at(h0, 17))[:100]
	hosts[0] = 100
	bad := []string{"Private text", `{"uri_path":"/wiki/Private"`, `["Private"]`, "null", "\xff\x00\n"}
	r.sendTo(0, bad[0]) // Before the partition has a time.
	r.sendTo(1, bad[1]) // In a partition that never gets one.
	r.sendTo(0, slices.Concat(good[:50], bad[2:], good[50:], hosts.records(at(h0, 60), at(h0, 62)))...)
	daemon := r.start()

	m := r.verdict(h0, 1)
	r.landedOnce(good)
	var quarantined []string
	for _, line := range r.lines("quarantine/text") {
		var q wire.Quarantined
		must(t, json.Unmarshal([]byte(line), &q))
		if q.Topic != r.topic || q.Reason == "" {
			t.Errorf("quarantined as %s", line)
		}
		quarantined = append(quarantined, string(q.Value))
	}
	equal(t, "quarantine", strings.Join(slices.Sorted(slices.Values(quarantined)), "|"), strings.Join(slices.Sorted(slices.Values(bad)), "|"))
	// The message of partition 1 is filed by the time that partition 0 had when it was read, so in this hour
	// or the next.
	if n := m.Stats.CountMalformed; n < 4 || n > 5 {
		t.Errorf("%d malformed", n)
	}
	equal(t, "incomplete", checkOf(m, "incomplete").Status, event.Fail)
	equal(t, "record content in the log", strings.Contains(daemon.log(), "Private"), false)
}

func TestSIGTERMCommits(t *testing.T) {
	r := newRig(t, 2)
	r.readiness = "{idle_after: 1h}" // Nothing else would commit.
	values := make(fleet, 2).records(at(h0, 0), at(h0, 30))
	r.send(values...)
	daemon := r.start()
	testenv.Eventually(t, "everything is read", func() bool {
		status, _ := r.catalog.Status()
		return status != nil && status.Partitions[0].Read+status.Partitions[1].Read == int64(len(values))
	})
	daemon.stop()

	committed, err := r.admin.FetchOffsets(t.Context(), r.names.Group("consumer"))
	must(t, err)
	equal(t, "committed", committed[r.topic][0].At+committed[r.topic][1].At, int64(len(values)))
	equal(t, "staged", len(r.lines(r.names.Staging())), len(values))
	equal(t, "members left", len(r.broker.GroupInfo(r.names.Group("consumer")).Members), 0)
}

func TestTwoInstancesShareAndOneTakesOver(t *testing.T) { shareAndTakeOver(newRig(t, 4)) }

func shareAndTakeOver(r *rig) {
	r.source, r.extra = ", compression: zstd", "loaders: [{name: refine, type: refine}]"
	first, second := r.start(), r.start()
	r.shared(2)
	hosts := make(fleet, 5)
	values := hosts.records(at(h0, 0), at(h0, 90))
	r.send(values...)
	r.good(h0, 1800)
	testenv.Eventually(r, "both have imported", func() bool {
		return first.metric("hourgate_records_total") > 0 && second.metric("hourgate_records_total") > 0
	})

	values = append(values, hosts.records(at(h0, 90), at(h0, 120))...)
	r.send(values[2700:]...)
	first.kill()
	r.send(hosts.records(at(h0, 120), at(h0, 122))...)
	r.good(h0+1, 1800)
	r.landedOnce(values)
	testenv.Eventually(r, "both hours are refined", func() bool { return r.refined(h0) && r.refined(h0+1) })
	events := slices.DeleteFunc(r.events(6), func(e event.Event) bool { return e.Type == event.LoadSucceeded })
	equal(r, "events", announced(events), "0/1/partition-ready 0/1/partition-good 1/1/partition-ready 1/1/partition-good")
}

// shared waits until a number of instances have partitions to import.
func (r *rig) shared(instances int) {
	testenv.Eventually(r, "the partitions are shared", func() bool {
		groups, _ := r.admin.DescribeGroups(r.Context(), r.names.Group("consumer"))
		working := 0
		for _, member := range groups[r.names.Group("consumer")].Members {
			if assigned, ok := member.Assigned.AsConsumer(); ok && len(assigned.Topics) > 0 {
				working++
			}
		}
		return working == instances
	})
}
