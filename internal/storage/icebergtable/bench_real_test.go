//go:build real

package icebergtable

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/hourgate/hourgate/internal/hour"
	protocol "github.com/hourgate/hourgate/internal/storage/iceberg"
)

// filled returns a table that has got two files an hour, each with the figures of 54 columns, for some days. It
// has a snapshot for each hour of the last five, as keep_snapshots gives by default. The files themselves do not exist.
func filled(b *testing.B, days int) *world {
	w := newWorld(b, localRoot(b))
	counts, bounds := map[int]int64{}, map[int][]byte{}
	for id := range 54 {
		counts[id+1], bounds[id+1] = int64(id)*1_000_003, make([]byte, 8)
	}
	m, end := w.metadata(), h0+hour.Hour(24*days)
	for from := h0; from < end; {
		hours := from.Alone()
		if from < end-5*24 {
			hours.Last += 23
		}
		var files []iceberg.DataFile
		for h := hours.First; h <= hours.Last; h++ {
			for part := range 2 {
				f, err := iceberg.NewDataFileBuilder(m.PartitionSpec(), iceberg.EntryContentData, w.url(fmt.Sprint("absent/", h, part)), iceberg.ParquetFile,
					partitionOf(m.PartitionSpec(), "text", h), nil, nil, 1_000_000, 100_000_000)
				w.must(err)
				files = append(files, f.ColumnSizes(counts).ValueCounts(counts).NullValueCounts(counts).LowerBoundValues(bounds).UpperBoundValues(bounds).Build())
			}
		}
		w.Hour, w.Action = from, protocol.Publish
		snapshot, err := w.writeSnapshot(m, hours, files)
		w.must(err)
		updates := []table.Update{table.NewAddSnapshotUpdate(snapshot), moveMain(m, snapshot.SnapshotID)}
		if hours.Last > from && m.CurrentSnapshot() != nil {
			updates = append(updates, table.NewRemoveSnapshotsUpdate([]int64{m.CurrentSnapshot().SnapshotID}, false))
		}
		m, _, err = w.catalog.CommitTable(b.Context(), w.name, nil, updates)
		w.must(err)
		from = hours.Last + 1
	}
	w.Hour = end - 1
	return w
}

// BenchmarkRealCommit revises the last hour of a table of one day and of one of a year, in turns. Program is
// the time of hourgate-iceberg as the daemon runs it, and work is that without the program's start.
func BenchmarkRealCommit(b *testing.B) {
	tables := map[int]*world{24: filled(b, 1), 8760: filled(b, 365)}
	took := map[string][]time.Duration{}
	for b.Loop() {
		for hours, w := range tables {
			for name, send := range map[string]func(protocol.Request) (protocol.Reply, error){
				"program": func(r protocol.Request) (protocol.Reply, error) { return r.Send(b.Context()) },
				"work":    func(r protocol.Request) (protocol.Reply, error) { return answer(b.Context(), r) },
			} {
				request, began := w.request(protocol.Publish, "text", w.Hour, 1, 1), time.Now()
				_, err := send(request)
				w.must(err)
				unit := fmt.Sprintf("%s-ms/%d-hours", name, hours)
				took[unit] = append(took[unit], time.Since(began))
			}
		}
	}
	for unit, times := range took {
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2].Seconds()*1000, unit)
	}
}
