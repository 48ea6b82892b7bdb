package e2e

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

// uncovered expects an hour's first revision to fail coverage for a reason.
func (r *rig) uncovered(h hour.Hour, reason string) {
	r.Helper()
	if c := checkOf(r.verdict(h, 1), "coverage"); c.Status != event.Fail || !strings.Contains(c.Message, reason) || r.flagged(h, "_GOOD") {
		r.Errorf("%s: want coverage to fail with %q, got %+v", h, reason, c)
	}
}

func (r *rig) overviewSays(text string) {
	r.Helper()
	testenv.Eventually(r, "status says "+text, func() bool {
		out, _ := r.cli("status")
		return strings.Contains(out, text)
	})
}

// importAndStop leaves partition 0 committed to its end.
func (r *rig) importAndStop(values []string, args ...string) {
	r.Helper()
	r.sendTo(0, values...)
	daemon := r.start(args...)
	testenv.Eventually(r, "the records are committed", func() bool { return daemon.metric("hourgate_records_total") == float64(len(values)) })
	daemon.stop()
}

// deleteRecords does what retention does to partition 0; -1 is its end.
func (r *rig) deleteRecords(topic string, before int64) {
	r.Helper()
	var offsets kadm.Offsets
	offsets.AddOffset(topic, 0, before, -1)
	deleted, err := r.admin.DeleteRecords(r.Context(), offsets)
	must(r, err)
	must(r, deleted.Error())
}

func TestStartingAtLatest(t *testing.T) {
	r := newRig(t, 1)
	r.source = ", start: latest"
	hosts := make(fleet, 3)
	r.send(hosts.records(at(h0, 0), at(h0, 20))...)
	r.start()
	values := hosts.records(at(h0, 20), at(h0, 120))
	r.send(slices.Concat(values, hosts.records(at(h0, 120), at(h0, 122)))...)
	r.uncovered(h0, "first read at offset 360")
	r.good(h0+1, 1080)
	r.landedOnce(values)
}

func TestOffsetsTakenByRetention(t *testing.T) { takenByRetention(newRig(t, 1)) }

func takenByRetention(r *rig) {
	hosts := make(fleet, 1)
	before, gone, after := hosts.records(at(h0, 0), at(h0, 90)), hosts.records(at(h0, 90), at(h0, 150)), hosts.records(at(h0, 150), at(h0, 240))
	r.importAndStop(before)
	r.send(slices.Concat(gone, after, hosts.records(at(h0, 240), at(h0, 242)))...)
	r.deleteRecords(r.topic, 900)
	daemon := r.start()

	r.good(h0, 360)
	r.uncovered(h0+1, "offsets 540 to 899")
	r.uncovered(h0+2, "offsets 540 to 899")
	r.good(h0+3, 360)
	r.landedOnce(slices.Concat(before, after))
	r.overviewSays("were deleted before they were read")
	equal(r, "breaks", daemon.metric("hourgate_offset_breaks_total"), 1)
	equal(r, "the break has a time", daemon.metric("hourgate_last_offset_break_timestamp_seconds") > float64(h0.Start()), true)
}

func TestATopicMadeAgain(t *testing.T) { madeAgain(newRig(t, 1), true) }

func TestATopicMadeAgainUnderARunningDaemon(t *testing.T) { madeAgain(newRig(t, 1), false) }

func madeAgain(r *rig, stopped bool) {
	hosts := make(fleet, 2)
	before, after := hosts.records(at(h0, 0), at(h0, 10)), hosts.records(at(h0, 10), at(h0, 120))
	r.importAndStop(before)
	var daemon *instance
	if !stopped {
		daemon = r.start()
	}
	_, err := r.admin.DeleteTopic(r.Context(), r.topic)
	must(r, err)
	if !stopped {
		testenv.Eventually(r, "/readyz names the topic", func() bool {
			_, body := daemon.get("/readyz")
			return strings.Contains(body, r.topic+" does not exist")
		})
	}
	testenv.Eventually(r, "the topic is made again", func() bool {
		_, err := r.admin.CreateTopic(r.Context(), 1, -1, nil, r.topic)
		return err == nil
	})
	r.client = r.newClient()
	r.send(slices.Concat(after, hosts.records(at(h0, 120), at(h0, 122)))...) // The old offset is in range again.
	if stopped {
		r.start()
	}

	r.uncovered(h0, "deleted and made again")
	r.good(h0+1, 720)
	r.landedOnce(slices.Concat(before, after))
}

// The embedded broker cannot lose records, so it only says that it has: the last 20 come again.
func TestATruncatedLog(t *testing.T) {
	r := newRig(t, 1)
	hosts := make(fleet, 1)
	before, after := hosts.records(at(h0, 0), at(h0, 30)), hosts.records(at(h0, 30), at(h0, 120))
	r.importAndStop(before)
	r.send(slices.Concat(after, hosts.records(at(h0, 120), at(h0, 122)))...)
	var told atomic.Bool
	id := r.broker.TopicInfo(r.topic).TopicID
	r.broker.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		asked := request.(*kmsg.FetchRequest).Topics[0]
		if asked.TopicID == id && asked.Partitions[0].FetchOffset == 160 {
			told.Store(true)
		}
		if asked.TopicID != id || asked.Partitions[0].LastFetchedEpoch < 0 || told.Load() {
			return nil, nil, false
		}
		r.broker.KeepControl() // A fetch may be the stopped instance's last, or be given up before its answer.
		p := kmsg.NewFetchResponseTopicPartition()
		p.DivergingEpoch.Epoch, p.DivergingEpoch.EndOffset = 0, 160
		response := request.ResponseKind().(*kmsg.FetchResponse)
		response.Topics = []kmsg.FetchResponseTopic{{TopicID: id, Partitions: []kmsg.FetchResponseTopicPartition{p}}}
		return response, nil, true
	})
	r.start()

	r.uncovered(h0, "truncated after it had been read to offset 180; reading went on at 160")
	r.good(h0+1, 360)
	r.landedOnce(slices.Concat(before, before[160:], after))
}

func TestARewoundGroup(t *testing.T) { rewoundGroup(newRig(t, 1)) }

func rewoundGroup(r *rig) {
	hosts, group := make(fleet, 2), r.names.Group("consumer")
	values := hosts.records(at(h0, 0), at(h0, 60))
	r.importAndStop(values[:200])
	var offsets kadm.Offsets
	offsets.AddOffset(r.topic, 0, 50, -1)
	must(r, r.admin.CommitAllOffsets(r.Context(), group, offsets))
	r.importAndStop(values[200:400], "--roles", "consumer")
	testenv.Eventually(r, "the group is deleted, as when its offsets expire", func() bool {
		deleted, err := r.admin.DeleteGroup(r.Context(), group)
		return err == nil && deleted.Err == nil
	})
	r.send(slices.Concat(values[400:], hosts.records(at(h0, 60), at(h0, 62)))...)
	r.start()

	r.good(h0, len(values))
	r.landedOnce(values)
	r.overviewSays("was reset to 50 by another program. Import goes on from its last commit, at offset 200")
	r.overviewSays("had expired or was deleted. Import goes on from its last commit, at offset 400")
}

func TestResyncAfterCommitsAreLost(t *testing.T) { commitsAreLost(newRig(t, 1)) }

func commitsAreLost(r *rig) {
	hosts := make(fleet, 2)
	first, second := hosts.records(at(h0, 0), at(h0, 62)), hosts.records(at(h0, 62), at(h0, 120))
	r.importAndStop(first)
	r.importAndStop(slices.Concat(second, hosts.records(at(h0, 120), at(h0, 122))), "--roles", "consumer")
	r.deleteRecords(r.names.CommitsTopic(), -1)
	daemon := r.start()

	r.overviewSays("run `hourgate resync text`")
	code, _ := daemon.get("/readyz")
	equal(r, "/readyz", code, 503)
	equal(r, "ready", r.flagged(h0+1, "_PARTITIONED"), false)
	if out, code := r.cli("resync", "text"); code != 0 || !strings.Contains(out, "/0 goes on from offset") {
		r.Fatalf("resync: exit %d: %s", code, out)
	}

	r.good(h0, 720)
	r.good(h0+1, 720)
	r.landedOnce(slices.Concat(first, second))
	testenv.Eventually(r, "the daemon is ready again", func() bool {
		code, _ := daemon.get("/readyz")
		return code == 200
	})
	if out, code := r.cli("resync", "text"); code != 0 || !strings.Contains(out, "nothing to do") {
		r.Errorf("a second resync: exit %d: %s", code, out)
	}
}

func TestResyncKeepsWhatKafkaNoLongerHas(t *testing.T) {
	r := newRig(t, 1)
	hosts := make(fleet, 1)
	values := hosts.records(at(h0, 0), at(h0, 30))
	r.importAndStop(values, "--roles", "consumer")
	r.deleteRecords(r.names.CommitsTopic(), -1)
	r.deleteRecords(r.topic, -1)
	r.start()
	r.overviewSays("run `hourgate resync text`")
	if out, code := r.cli("resync", "text"); code != 0 || !strings.Contains(out, "Kept 1 staged file") {
		t.Fatalf("resync: exit %d: %s", code, out)
	}
	r.send(hosts.records(at(h0, 30), at(h0, 62))...)
	r.uncovered(h0, "offsets 0 to 179")
	equal(t, "kept", strings.Join(r.lines("quarantine/text/resync"), "\n"), strings.Join(values, "\n"))
}

func TestAStrayMessageInTheCommitsTopicStopsNothing(t *testing.T) {
	r := newRig(t, 1)
	r.start()
	must(t, r.client.ProduceSync(t.Context(), &kgo.Record{Topic: r.names.CommitsTopic(), Value: []byte("hello")}).FirstErr())
	r.send(make(fleet, 1).records(at(h0, 0), at(h0, 62))...)
	r.good(h0, 360)
	r.overviewSays("is not a message of hourgate's")
}

func TestABatchThatDecompressesTooFar(t *testing.T) {
	r := newRig(t, 1)
	r.kafka = ", max_batch_size: 1MiB"
	large := `{"dt":"` + at(h0, 0).Format("2006-01-02T15:04:05") + `","pad":"` + strings.Repeat("x", 900_000) + `"}`
	r.client = r.newClient(kgo.ProducerBatchCompression(kgo.ZstdCompression()), kgo.ProducerBatchMaxBytes(4<<20), kgo.ManualFlushing())
	for range 3 {
		r.client.Produce(t.Context(), &kgo.Record{Topic: r.topic, Value: []byte(large)}, nil)
	}
	must(t, r.client.Flush(t.Context()))
	daemon := r.start()
	testenv.Eventually(t, "/readyz names the limit", func() bool {
		_, body := daemon.get("/readyz")
		return strings.Contains(body, "kafka.max_batch_size")
	})
	daemon.stop()

	r.kafka = ""
	daemon = r.start()
	testenv.Eventually(t, "the batch lands under the default", func() bool { return daemon.metric("hourgate_records_total") == 3 })
}
