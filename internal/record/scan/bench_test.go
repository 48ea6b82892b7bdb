package scan_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/record/scan"
	"github.com/hourgate/hourgate/internal/record/traffic"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

func sample(tb testing.TB, count int) (records [][]byte) {
	tb.Helper()
	g, err := traffic.New(traffic.Plan{Start: time.Unix(twoPM, 0), Duration: time.Second, Hosts: 50, Rate: float64(count)})
	if err != nil {
		tb.Fatal(err)
	}
	for record := range g.Records() {
		records = append(records, bytes.Clone(record.Value))
	}
	return records
}

// benchmark uses enough records that the processor cannot learn their branches.
func benchmark(b *testing.B, read func(record []byte) error) {
	b.Helper()
	const count = 1 << 13
	records := sample(b, count)
	b.SetBytes(int64(len(bytes.Join(records, nil)) / count))
	b.ReportAllocs()
	start := testenv.CPUTime(b)
	for i := 0; b.Loop(); i++ {
		if err := read(records[i%count]); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(testenv.CPUTime(b)-start)/float64(b.N), "cpu-ns/op")
}

// Run BenchmarkScan with and without -tags purego to see what the assembly gains.
func BenchmarkScan(b *testing.B) {
	scanner := scan.New(defaultFields, scan.WideRules)
	var into scan.Record
	benchmark(b, func(record []byte) error { return scanner.Scan(record, &into) })
}

func BenchmarkPickEveryColumn(b *testing.B) {
	var columns map[string]any
	if err := json.Unmarshal(sample(b, 1)[0], &columns); err != nil {
		b.Fatal(err)
	}
	picker := scan.NewPicker("", slices.Sorted(maps.Keys(columns)))
	benchmark(b, func(record []byte) error {
		_, err := picker.Pick(record)
		return err
	})
}

func BenchmarkStandardLibraryValid(b *testing.B) {
	benchmark(b, func(record []byte) error {
		if !json.Valid(record) {
			return scan.ErrInvalid
		}
		return nil
	})
}
