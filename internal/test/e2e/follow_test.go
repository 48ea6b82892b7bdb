package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/internal/hadoop/camus"
	"github.com/hourgate/hourgate/internal/hadoop/camus/camustest"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

// oldImporter lands the topic in the source's folders when it is told to, and then commits.
type oldImporter struct {
	*rig
	group   string
	history string // Set for Camus, which commits there and not to a group.
	offsets []int64
	runs    int
}

func (r *rig) oldImporter(asCamus bool) *oldImporter {
	old := &oldImporter{rig: r, group: r.name + "-old", offsets: make([]int64, r.partitions)}
	if asCamus {
		old.history = r.TempDir()
	}
	old.follow("")
	return old
}

func (o *oldImporter) follow(more string) {
	if o.source = ", follow: {group: " + o.group + more + "}"; o.history != "" {
		o.source = ", follow: {camus_history: " + o.history + more + "}"
	}
}

// run lands every record of some partitions, or of all.
func (o *oldImporter) run(only ...int32) {
	o.runs++
	ends, err := o.admin.ListEndOffsets(o.Context(), o.topic)
	must(o, err)
	var commit kadm.Offsets
	var keys []camus.Key
	for p := range o.partitions {
		if len(only) == 0 || only[0] == p {
			o.land(p, ends[o.topic][p].Offset)
		}
		commit.AddOffset(o.topic, p, o.offsets[p], -1)
		keys = append(keys, camus.Key{Topic: o.topic, Partition: p, Offset: o.offsets[p]})
	}
	if o.history == "" {
		testenv.Eventually(o, "the old importer has committed", func() bool { return o.admin.CommitAllOffsets(o.Context(), o.group, commit) == nil })
		return
	}
	work, name := o.TempDir(), fmt.Sprintf("2026-01-01-00-00-%02d", o.runs)
	camustest.WriteRun(o, work, name, nil, keys)
	must(o, os.Rename(filepath.Join(work, name), filepath.Join(o.history, name)))
}

func (o *oldImporter) land(p int32, end int64) {
	client := o.newClient(kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{o.topic: {p: kgo.NewOffset().At(o.offsets[p])}}))
	files := map[string][]byte{}
	for o.offsets[p] < end {
		fetches := client.PollFetches(o.Context())
		must(o, fetches.Err())
		fetches.EachRecord(func(r *kgo.Record) {
			var record struct{ DT time.Time }
			must(o, json.Unmarshal(r.Value, &record))
			name := path.Join(o.names.Raw(hour.Of(record.DT)), fmt.Sprintf("old.%d.%d", p, o.runs))
			files[name], o.offsets[p] = append(append(files[name], r.Value...), '\n'), r.Offset+1
		})
	}
	for name, lines := range files {
		must(o, o.store.MkdirAll(path.Dir(name)))
		must(o, store.WriteFile(o.store, name, lines))
	}
}

func foreign(m *wire.Manifest) (n int) {
	for _, f := range m.Files {
		if f.Foreign {
			n++
		}
	}
	return n
}

func TestFollowAGroup(t *testing.T) { followAnImporter(newRig(t, 2).oldImporter(false)) }
func TestFollowCamus(t *testing.T)  { followAnImporter(newRig(t, 2).oldImporter(true)) }

func followAnImporter(r *oldImporter) {
	r.extra = "loaders: [{name: refine, type: refine}]"
	values := make(fleet, 2).records(at(h0, 0), at(h0, 62))
	r.send(values...)
	r.run(0)
	daemon := r.start()
	r.statusSays(h0, "behind the hour in partition "+r.topic+"/1")
	equal(r, "flagged", r.flagged(h0, "_PARTITIONED"), false)
	testenv.Eventually(r, "the lag is in the metrics", func() bool {
		_, page := daemon.get("/metrics")
		return strings.Contains(page, fmt.Sprintf(`hourgate_importer_lag_records{partition="1",source="text",topic=%q} 372`, r.topic))
	})

	r.run()
	equal(r, "the importer's files", foreign(r.good(h0, 720)), 2)
	equal(r, "refined rows", r.load("refine", h0, wire.LoadSucceeded, 1).Counts["rows"], 720)

	late := record(7, 0, at(h0, 30).Format(time.RFC3339))
	r.send(late)
	r.statusSays(h0, "is 1 offset behind")
	r.says(2, "not landed", "recheck", "text", h0.String(), "--reason", "too soon")
	r.run()
	second := r.verdict(h0, 2)
	equal(r, "records of revision 2", second.Stats.CountActual, 721)
	equal(r, "files of revision 2", foreign(second), 3)
	r.landedOnce(append(values, late))
	equal(r, "files in staging", len(r.segments(r.names.Staging())), 0)
}

func TestACorruptRunOfCamusHoldsTheHourAndIsNamed(t *testing.T) {
	r := newRig(t, 1).oldImporter(true)
	r.send(make(fleet, 2).records(at(h0, 0), at(h0, 62))...)
	r.run()
	must(t, os.Truncate(filepath.Join(r.history, "2026-01-01-00-00-01", "offsets-m-00000"), 100))
	r.says(2, "offsets-m-00000", "config", "check", "--connect")
	daemon := r.start()
	r.statusSays(h0, "offsets-m-00000")
	testenv.Eventually(t, "/readyz fails", func() bool { code, _ := daemon.get("/readyz"); return code == 503 })
	equal(t, "flagged", r.flagged(h0, "_PARTITIONED"), false)
	r.run()
	r.good(h0, 720)
}

func TestRetentionLeavesTheImportersFiles(t *testing.T) {
	r := newRig(t, 1).oldImporter(false)
	r.source += ", retention: 1h"
	values := make(fleet, 2).records(at(h0, 0), at(h0, 62))
	r.send(values...)
	r.run()
	r.start()
	testenv.Eventually(t, "the hour is purged", func() bool {
		m, _ := r.catalog.Latest(h0)
		return m != nil && !m.PurgedAt.IsZero() && !r.flagged(h0, "_PARTITIONED")
	})
	r.landedOnce(values)
}

func TestCutOverFromAGroup(t *testing.T) { cutOver(newRig(t, 2).oldImporter(false)) }
func TestCutOverFromCamus(t *testing.T)  { cutOver(newRig(t, 2).oldImporter(true)) }

// cutOver leaves hourgate's count, the importer's offsets and the log's end at three places in one hour.
func cutOver(r *oldImporter) {
	r.extra = "loaders: [{name: refine, type: refine}]"
	hosts, next := make(fleet, 2), h0+1
	var values []string
	send := func(from, to time.Time) {
		more := hosts.records(from, to)
		values = append(values, more...)
		r.send(more...)
	}
	send(at(h0, 0), at(next, 10))
	r.run()
	send(at(next, 10), at(next, 20))
	daemon := r.start()
	r.good(h0, 720)
	r.statusSays(next, "240 records committed")
	daemon.stop()

	r.source = ""
	r.says(2, "add take_over: true", "run")
	r.follow(", take_over: true")
	r.says(2, "let that importer run until it has passed", "run")
	send(at(next, 20), at(next, 30))
	r.run()
	send(at(next, 30), at(next, 40))
	daemon = r.start()
	r.statusSays(next, "480 records committed")
	daemon.kill()
	r.follow("")
	r.says(2, "cannot follow again", "run")

	r.source = ""
	send(at(next, 40), at(next, 122))
	r.start()
	both, own := r.good(next, 720), r.good(next+1, 720)
	equal(r, "records left to the old importer", both.Findings.Followed, 360)
	equal(r, "its files in the next hour", foreign(own), 0)
	r.landedOnce(values[:3*720])
	equal(r, "refined rows", r.load("refine", next, wire.LoadSucceeded, 1).Counts["rows"], 720)
	r.says(0, "sound", "verify", "text", h0.String()+".."+(next+1).String())
}

func TestANewSourceTakesOver(t *testing.T) { newSourceTakesOver(newRig(t, 2).oldImporter(false)) }

func newSourceTakesOver(r *oldImporter) {
	hosts := make(fleet, 2)
	values := hosts.records(at(h0, 0), at(h0, 30))
	r.send(values...)
	r.follow(", take_over: true")
	r.says(2, "every record would land again", "run")
	r.run()
	member := r.newClient(kgo.ConsumerGroup(r.group), kgo.ConsumeTopics(r.topic), kgo.DisableAutoCommit())
	testenv.Eventually(r, "the old importer is in its group", func() bool { _, generation := member.GroupMetadata(); return generation > 0 })
	r.says(2, "still has members", "run")
	must(r, member.LeaveGroupContext(r.Context()))

	values = append(values, hosts.records(at(h0, 30), at(h0, 62))...)
	r.send(values[360:]...)
	r.start()
	r.good(h0, 720)
	r.landedOnce(values[:720])

	r.run()
	r.statusSays(h0, "has moved on since the take-over")
}

func TestASourceThatLandsCannotBeginToFollow(t *testing.T) {
	r := newRig(t, 1)
	r.start().stop()
	r.oldImporter(false)
	r.says(2, "cannot follow another importer", "run")
}
