package e2e

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

// every gives each host a record at each step of [from, to).
func (f fleet) every(step time.Duration, from, to time.Time) (values []string) {
	for t := from; t.Before(to); t = t.Add(step) {
		values = append(values, f.records(t, t.Add(time.Second))...)
	}
	return values
}

// An hour stands for a day here: the backlog has 18, the window 7, and the first 3 are thin.
func TestABacklogThatBeginsThinLandsWhole(t *testing.T) {
	r := newRig(t, 1)
	r.readiness = "{idle_after: 1s, revise_after: 1s, reopen_window: 7h}"
	hosts, first := make(fleet, 3), h0-18
	values := append(hosts.every(50*time.Second, at(first, 0), at(first+3, 0)), hosts.records(at(first+3, 0), at(h0, 0))...)
	r.importAndStop(append(values, hosts.records(at(h0, 0), at(h0, 2))...), "--roles", "consumer")
	r.start()

	r.good(h0-1, 1080)
	equal(t, "files in quarantine", len(r.segments(r.names.QuarantineRoot())), 0)
	r.landedOnce(values)
	if !t.Failed() {
		r.good(first, 216)
	}
}

func TestALossyBacklogGoesStraightThrough(t *testing.T) {
	r := newRig(t, 2)
	r.readiness = "{}"
	first := h0 - 27
	r.says(0, "", "generate", "--topic", r.topic, "--start", first.String(), "--duration", "27h", "--rate", "0.35", "--hosts", "4", "--fault", "loss=8%,from=5h,for=3h")
	r.start()
	for i := range hour.Hour(26) {
		m := r.verdict(first+i, 1)
		equal(t, m.Hour.String()+" is bad", m.Verdict() == event.Bad, i >= 5 && i < 8)
	}
}

// fetchOneBatchAtATime makes a short topic take many fetches, as a long one does.
func (r *rig) fetchOneBatchAtATime(topic string) {
	id := r.broker.TopicInfo(topic).TopicID
	r.broker.ControlKey(kmsg.Fetch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		if fetch := request.(*kmsg.FetchRequest); len(fetch.Topics) == 1 && fetch.Topics[0].TopicID == id {
			fetch.MaxBytes, fetch.Topics[0].Partitions[0].PartitionMaxBytes = 1, 1
		}
		return nil, nil, false
	})
}

func (r *rig) commitsEnd() int64 {
	ends, err := r.admin.ListEndOffsets(r.Context(), r.names.CommitsTopic())
	must(r, err)
	return ends[r.names.CommitsTopic()][0].Offset
}

// A partition is taken for dead when its last report is a minute old, so the gate starts that late.
func TestStatusSaysThatTheGateIsBehind(t *testing.T) {
	r := newRig(t, 2)
	values := make(fleet, 2).every(5*time.Minute, at(h0-195, 0), at(h0, 10))
	consumer, sent := r.start("--roles", "consumer"), 0
	for part := range slices.Chunk(values, 1000) { // So that reports come between the commits.
		r.send(part...)
		sent += len(part)
		testenv.Eventually(r, "the consumer is done", func() bool { return consumer.metric("hourgate_records_total") == float64(sent) })
		committed := r.commitsEnd()
		testenv.Eventually(r, "it reports", func() bool { return r.commitsEnd() >= committed+2 })
	}
	done := time.Now()
	testenv.Eventually(r, "its reports are a minute old", func() bool { return time.Since(done) > time.Minute })

	r.fetchOneBatchAtATime(r.names.CommitsTopic())
	gate := r.start("--roles", "gate")
	var out string
	r.statusWhen("the gate catches up", func(s *wire.Status) bool {
		if strings.Contains(problems(s), "no consumer") {
			t.Fatalf("status blames the consumer: %s", problems(s))
		}
		if out == "" && strings.Contains(problems(s), "the gate is behind") {
			gate.signal(syscall.SIGSTOP)
			out, _ = r.cli("status", "text")
			gate.signal(syscall.SIGCONT)
		}
		return r.flagged(h0-1, "_GOOD") && len(s.Problems) == 0
	})
	if !strings.Contains(out, "the gate is behind") {
		t.Errorf("status never said that the gate is behind:\n%s", out)
	}
}
