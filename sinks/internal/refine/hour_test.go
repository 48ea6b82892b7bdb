package refine

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/record/traffic"
	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

var start = time.Date(2026, 3, 1, 14, 0, 0, 0, time.UTC)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newJob deals records in turn into gzip segments. Its manifest has no statistics, so it vouches for nothing.
func newJob(t testing.TB, segments int, records ...string) Job {
	t.Helper()
	s, err := backend.Open(t.TempDir())
	check(t, err)
	check(t, errors.Join(s.MkdirAll("raw"), s.MkdirAll("out")))
	job := Job{Store: s, Manifest: &wire.Manifest{Hour: hour.Of(start)}, Fields: config.Format{Fields: config.DefaultSource("text").Fields}, Dir: "out"}
	for segment := range segments {
		f := wire.File{Name: fmt.Sprintf("raw/%d.json.gz", segment)}
		var data bytes.Buffer
		w, err := gzip.NewWriterLevel(&data, 1)
		check(t, err)
		for i := segment; i < len(records); i += segments {
			fmt.Fprintln(w, records[i])
			f.Records++
		}
		check(t, w.Close())
		check(t, store.WriteFile(s, f.Name, data.Bytes()))
		f.Checksum = fmt.Sprintf("crc32c:%08x", crc32.Checksum(data.Bytes(), crc32.MakeTable(crc32.Castagnoli)))
		job.Manifest.Files = append(job.Manifest.Files, f)
	}
	return job
}

func generate(t testing.TB, plan traffic.Plan) (records []string, account traffic.Account) {
	t.Helper()
	plan.Seed, plan.Start, plan.Duration = 1, start, time.Hour
	g, err := traffic.New(plan)
	check(t, err)
	for r := range g.Records() {
		records = append(records, string(r.Value))
	}
	return records, g.Accounts()[0]
}
