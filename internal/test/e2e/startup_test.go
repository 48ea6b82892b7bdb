package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

func TestANewSourceCannotTakeAnEarlierOnesFolders(t *testing.T) {
	r := newRig(t, 1)
	r.source = ", path: 'raw/text/year=${YEAR}/month=${MONTH}/day=${DAY}/hour=${HOUR}'"
	daemon, hosts, values := r.firstHour()
	daemon.stop()
	r.refusesFile(r.withSourceNamed("renamed"), "source renamed: its path", "share folders with source text")

	edited := *r
	edited.source, edited.extra = "", "loaders: [{name: refine, type: refine, output: 'raw/text/year=${YEAR}/month=${MONTH}/day=${DAY}/hour=${HOUR}'}]"
	edited.refusesFile(edited.withSourceNamed("renamed"), "output of loader refine", "source text")

	r.start()
	r.send(values[800:]...)
	r.wholeHours(2, hosts, values)
}

func TestASourceThatCannotStartStopsNoOther(t *testing.T) { sourceThatCannotStart(newRig(t, 1)) }

func sourceThatCannotStart(r *rig) {
	topic := r.name + "_other"
	r.extra = fmt.Sprintf("  - {name: other, topics: [%s], readiness: %s}", topic, quick)
	r.says(2, "source other: topic "+topic+" does not exist", "config", "check", "--connect")
	daemon, hosts, values := r.firstHour()
	cause := "topic " + topic + " does not exist"
	daemon.awaitProblem("source other, daemon: " + cause)
	r.overviewSays("other: problem: the source cannot start: " + cause)
	equal(r, "the log has the cause", strings.Contains(daemon.log(), cause), true)
	_, metrics := daemon.get("/metrics")
	equal(r, "the metric counts it", strings.Contains(metrics, `hourgate_stalled_tasks{role="daemon",source="other"} 1`), true)
	r.landedOnce(values[:360*len(hosts)])

	other := *r
	other.topic, other.names = topic, layout.For(r.name, new(config.DefaultSource("other")))
	other.catalog.Names = other.names
	_, err := r.admin.CreateTopic(r.Context(), 1, -1, nil, topic)
	must(r, err)
	other.send(values[:800]...)
	other.good(h0, 720)
	daemon.awaitReadyz()
	testenv.Eventually(r, "status no longer tells of it", func() bool { // The gate writes its status after the hour.
		out, code := r.cli("status")
		return code == 0 && !strings.Contains(out, "cannot start")
	})
}

func TestATopicMadeAgainWithFewerPartitions(t *testing.T) { madeAgainWithFewer(newRig(t, 3)) }

func madeAgainWithFewer(r *rig) {
	hosts := make(fleet, 2)
	r.send(hosts.records(at(h0, 0), at(h0, 62))...)
	daemon := r.start()
	r.good(h0, 720)
	_, err := r.admin.DeleteTopic(r.Context(), r.topic)
	must(r, err)
	daemon.awaitProblem("consumer")
	testenv.Eventually(r, "the topic is made again", func() bool {
		_, err := r.admin.CreateTopic(r.Context(), 1, -1, nil, r.topic)
		return err == nil
	})
	r.client, r.partitions = r.newClient(), 1
	r.send(hosts.records(at(h0, 62), at(h0, 182))...)
	r.uncovered(h0+1, "deleted and made again")
	r.good(h0+2, 720)
	daemon.awaitReadyz()
}

func (r *rig) setCleanupPolicy(policy string) {
	r.Helper()
	altered, err := r.admin.AlterTopicConfigs(r.Context(), []kadm.AlterConfig{{Name: "cleanup.policy", Value: &policy}}, r.topic)
	must(r, err)
	must(r, altered[0].Err)
}

// sendKeyed gives each record a key of its own or, without unique, nine in ten their host as key.
func (r *rig) sendKeyed(unique bool, values ...string) {
	r.Helper()
	host := regexp.MustCompile(`cp\d+`)
	for batch := range slices.Chunk(values, 100) {
		var records []*kgo.Record
		for i, value := range batch {
			key := host.FindString(value)
			if unique || i%10 == 0 {
				key = value
			}
			records = append(records, &kgo.Record{Topic: r.topic, Key: []byte(key), Value: []byte(value)})
		}
		must(r, r.client.ProduceSync(r.Context(), records...).FirstErr())
	}
}

func TestACompactedTopicIsRefused(t *testing.T) { compactedTopicIsRefused(newRig(t, 1)) }

func compactedTopicIsRefused(r *rig) {
	r.setCleanupPolicy("compact,delete")
	testenv.Eventually(r, "the check names the setting", func() bool {
		out, _ := r.cli("config", "check", "--connect")
		return strings.Contains(out, "cleanup.policy=compact")
	})
	r.refusesToStart("topic " + r.topic + " has cleanup.policy=compact")
}

// With the loss check off, only the offsets can show what compaction took.
func TestATopicThatBecomesCompactedFailsTheHoursThatLostRecords(t *testing.T) {
	r := newRig(t, 1)
	r.source = ", checks: {loss: false, drift: false}"
	hosts := make(fleet, 2)
	r.sendKeyed(true, hosts.records(at(h0, 0), at(h0, 62))...)
	daemon := r.start()
	r.good(h0, 720)

	r.setCleanupPolicy("compact")
	daemon.awaitProblem("daemon: topic " + r.topic + " has cleanup.policy=compact")
	daemon.awaitProblem("consumer: topic " + r.topic + " has cleanup.policy=compact")
	r.overviewSays("cleanup.policy=compact")
	r.sendKeyed(false, hosts.records(at(h0, 62), at(h0, 200))...)
	r.sendKeyed(true, hosts.records(at(h0, 200), at(h0, 302))...)
	r.broker.Compact()
	r.setCleanupPolicy("delete")

	for h := h0 + 1; h <= h0+3; h++ {
		r.uncovered(h, "cleanup.policy")
	}
	r.good(h0+4, 720)
	daemon.awaitReadyz()
	equal(t, "breaks", daemon.metric("hourgate_offset_breaks_total"), 3)
}

func TestCompactionIsFoundWhereSettingsCannotBeRead(t *testing.T) {
	r := newRig(t, 1)
	r.readiness, r.source = "{idle_after: 1s, max_wait: 1s}", ", checks: {loss: false}"
	r.setCleanupPolicy("compact")
	hosts := make(fleet, 2)
	r.sendKeyed(true, hosts.records(at(h0, 0), at(h0, 70))...)
	r.sendKeyed(false, hosts.records(at(h0, 70), at(h0, 110))...)
	r.sendKeyed(true, hosts.records(at(h0, 110), at(h0, 122))...)
	r.broker.Compact()
	r.broker.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.DescribeConfigs}, Err: kerr.TopicAuthorizationFailed, Count: -1})

	daemon := r.start()
	r.uncovered(h0+1, "cleanup.policy")
	equal(t, "the hour before", r.verdict(h0, 1).Verdict(), event.Good)
	equal(t, "warnings", strings.Count(daemon.log(), "make sure that the topic is not compacted"), 1)
	daemon.awaitReadyz()
}

// The status in storage asks for a resync that has been done, as that of an earlier gate may.
func TestResyncIgnoresAnEarlierGatesStatus(t *testing.T) {
	r := newRig(t, 1)
	hosts := make(fleet, 2)
	values := hosts.records(at(h0, 0), at(h0, 62))
	r.importAndStop(values[:400])
	r.deleteRecords(r.topic, -1)
	partition := wire.Partition{Topic: r.topic}
	must(t, os.WriteFile(filepath.Join(r.root, r.names.Status()), wire.Marshal(wire.Status{
		Source: "text", UpdatedAt: time.Now(), Partitions: []wire.PartitionStatus{{Partition: partition, Resync: &wire.Position{TopicID: r.topicID(r.topic)}}},
	}), 0o600))

	r.says(2, "nothing was changed", "resync", "text", "--timeout", "1s")
	r.start()
	r.says(0, "nothing to do", "resync", "text")
	r.send(values[400:]...)
	r.wholeHours(1, hosts, values)
	equal(t, "files in quarantine", len(r.segments("quarantine")), 0)
}

func TestEveryInstanceListsItsTopics(t *testing.T) {
	r := newRig(t, 1)
	r.start("--roles", "sinks")
	cluster, err := kafka.Connect(t.Context(), config.Kafka{Brokers: r.brokers})
	must(t, err)
	defer cluster.Close()
	testenv.Eventually(t, "the listing is repeated", func() bool {
		listings := 0
		must(t, cluster.Messages(t.Context(), r.names.CommitsTopic(), wire.CommitsPosition{}, func(m *wire.Message) error {
			if l := m.Listing; l != nil && slices.Equal(l.Topics, []string{r.topic}) && l.Every == time.Second {
				listings++
			}
			return nil
		}))
		return listings >= 3
	})
}
