package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

const withRefine = "loaders: [{name: refine, type: refine}]"

// refinedRows waits until a revision is loaded, and counts the rows in its files.
func (r *rig) refinedRows(h hour.Hour, revision int) (rows int) {
	r.Helper()
	testenv.Eventually(r, fmt.Sprintf("revision %d of %s is loaded", revision, h), func() bool {
		receipt, _ := r.catalog.Receipt("refine", h)
		return receipt != nil && receipt.State == wire.LoadSucceeded && receipt.Revision == revision && r.refined(h)
	})
	for _, name := range r.segments(r.names.InTable(layout.RefinedTable, h)) {
		data, err := store.ReadFile(r.store, name)
		must(r, err)
		reader, err := file.NewParquetReader(bytes.NewReader(data))
		must(r, err)
		rows += int(reader.NumRows())
	}
	return rows
}

// everyNth splits values into every nth, and the rest.
func everyNth(n int, values []string) (nth, rest []string) {
	for i, value := range values {
		if i%n == n/2 {
			nth = append(nth, value)
		} else {
			rest = append(rest, value)
		}
	}
	return nth, rest
}

func TestLateRecordsWaitForTheNextRevision(t *testing.T) {
	r := newRig(t, 1)
	r.readiness, r.extra = "{idle_after: 1s, revise_after: 1h}", withRefine
	hosts := make(fleet, 3)
	late, rest := everyNth(360, hosts.records(at(h0, 0), at(h0, 60)))
	r.send(slices.Concat(rest, hosts.records(at(h0, 60), at(h0, 80)))...)
	r.start()
	equal(t, "rows", r.refinedRows(h0, 1), 1077)
	before := r.segments("raw")

	r.send(late...)
	r.statusSays(h0, "Waiting for revision 2: 3 late records")
	equal(t, "the folder is unchanged", slices.Equal(r.segments("raw"), before), true)
	equal(t, "_GOOD", r.flagged(h0, "_GOOD"), true)

	r.says(0, "is good (revision 2)", "recheck", "text", h0.String(), "--reason", "cannot wait an hour")
	equal(t, "rows", r.refinedRows(h0, 2), 1080)
	r.landedOnce(slices.Concat(rest, late))
}

func TestABadHourHeals(t *testing.T) { badHourHeals(newRig(t, 1)) }

func badHourHeals(r *rig) {
	r.extra = withRefine
	hosts := make(fleet, 3)
	late, rest := everyNth(20, hosts.records(at(h0, 0), at(h0, 60)))
	r.send(slices.Concat(rest, hosts.records(at(h0, 60), at(h0, 80)))...)
	r.start()
	equal(r, "loss", checkOf(r.verdict(h0, 1), "loss").Status, event.Fail)
	r.says(1, "loss failed: 54 of 1,080 records missing (5%)", "status", "text", h0.String())
	r.says(0, "misses 54 records in 54 gaps", "gaps", "text", h0.String())

	r.send(late...)
	m := r.verdict(h0, 2)
	equal(r, "cause", m.Cause.Kind, wire.LateRecords)
	equal(r, "rows", r.refinedRows(h0, 2), 1080)
	equal(r, "events", announced(r.events(5)[:4]), "0/1/partition-ready 0/1/partition-bad 0/2/partition-ready 0/2/partition-good")
	r.says(0, "has no gaps (revision 2)", "gaps", "text", h0.String())
}

func TestAHoleFoundLaterWithdrawsTheHour(t *testing.T) {
	r := newRig(t, 1)
	r.extra = withRefine
	hosts := make(fleet, 3)
	r.send(hosts.records(at(h0, 0), at(h0, 40))...)
	r.send(hosts[:2].records(at(h0, 40), at(h0, 80))...)
	r.start()
	equal(t, "silent", strings.Join(r.good(h0, 960).SilentHosts, ","), "cp2")
	equal(t, "rows", r.refinedRows(h0, 1), 960)

	hosts[2] += 240 // It was at work all along.
	r.send(hosts.records(at(h0, 80), at(h0, 85))...)
	m := r.verdict(h0, 2)
	equal(t, "cause", m.Cause.Kind, wire.Recount)
	equal(t, "loss", checkOf(m, "loss").Status, event.Fail)
	equal(t, "_GOOD", r.flagged(h0, "_GOOD"), false)
	testenv.Eventually(t, "_SUCCESS is withdrawn", func() bool { return !r.refined(h0) })
}

func TestARestartKeepsBothRuns(t *testing.T) {
	r := newRig(t, 2)
	r.extra = withRefine
	hosts := make(fleet, 3)
	r.send(hosts.records(at(h0, 0), at(h0, 30))...)
	hosts[1] = 0
	r.send(hosts.records(at(h0, 30), at(h0, 62))...)
	r.start()
	s := r.good(h0, 1080).Stats
	equal(t, "restarts, unique, classic duplicates", [3]int64{s.CountRestarts, s.CountUnique, s.CountDuplicate}, [3]int64{1, 1080, 180})
	equal(t, "rows", r.refinedRows(h0, 1), 1080)
}

func TestDuplicatesAreRefinedOnce(t *testing.T) {
	r := newRig(t, 2)
	r.extra = withRefine
	hosts := make(fleet, 3)
	values := hosts.records(at(h0, 0), at(h0, 60))
	again, _ := everyNth(20, values)
	r.send(slices.Concat(values, again, hosts.records(at(h0, 60), at(h0, 62)))...)
	r.start()
	c := checkOf(r.good(h0, 1134), "duplicates")
	equal(t, "duplicates", fmt.Sprint(c.Status, " ", c.Value), "warn 5")
	equal(t, "rows", r.refinedRows(h0, 1), 1080)
}

func TestDriftFromImportedHistory(t *testing.T) { driftFromImportedHistory(newRig(t, 2)) }

func driftFromImportedHistory(r *rig) {
	// The first import is corrected by the second. The lossy week would have hidden the fall.
	for _, count := range []int{1080, 2700} {
		name := filepath.Join(r.TempDir(), "past.tsv")
		must(r, os.WriteFile(name, fmt.Appendf(nil, "hour\tcount_actual\tcount_lost\n%s\t%d\t0\n%s\t1080\t1620\n", h0-hour.Week, count, h0-2*hour.Week), 0o600))
		r.says(0, "Imported 2 hours", "history", "import", "text", name)
	}
	r.send(make(fleet, 3).records(at(h0, 0), at(h0, 62))...)
	daemon := r.start()
	m := r.verdict(h0, 1)
	equal(r, "drift", checkOf(m, "drift").Status, event.Fail)
	r.says(1, "60% fewer than the same hour last week (2,700)", "status", "text", h0.String())
	const metric = "hourgate_last_hour_week_over_week_ratio"
	testenv.Eventually(r, "the metric is there", func() bool { return daemon.metric(metric) != -1 })
	equal(r, metric, daemon.metric(metric), -0.6)
}

func TestAPartitionAddedMidHour(t *testing.T) { partitionAddedMidHour(newRig(t, 1)) }

// The new partition has a whole host, so that no gap or silence could hold the hour in its place.
func partitionAddedMidHour(r *rig) {
	hosts := make(fleet, 2)
	values := hosts.records(at(h0, 0), at(h0, 30))
	r.sendTo(0, values...)
	r.start()
	r.statusSays(h0, "360 records committed")

	added, err := r.admin.CreatePartitions(r.Context(), 1, r.topic)
	must(r, err)
	must(r, added.Error())
	testenv.Eventually(r, "the partition has a leader", func() bool {
		ends, err := kadm.NewClient(r.newClient()).ListEndOffsets(r.Context(), r.topic)
		return err == nil && ends.Error() == nil && len(ends[r.topic]) == 2
	})
	var newcomer []string
	for i := range 30 {
		newcomer = append(newcomer, record(9, uint64(i), at(h0, 30+i).Format(time.RFC3339)))
	}
	r.produce(r.newClient(), append(newcomer, record(9, 30, at(h0, 61).Format(time.RFC3339))), func() int32 { return 1 })
	rest := hosts.records(at(h0, 30), at(h0, 60))
	r.sendTo(0, slices.Concat(rest, hosts.records(at(h0, 60), at(h0, 62)))...)

	equal(r, "basis", r.good(h0, 750).Basis, event.Complete)
	r.landedOnce(slices.Concat(values, newcomer, rest))
}
