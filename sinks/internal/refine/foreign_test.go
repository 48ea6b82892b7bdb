package refine

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/record/traffic"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

func firstNumbers(count int) (records []string) {
	for n := range count {
		records = append(records, fmt.Sprintf(`{"hostname":"cp1","sequence":%d}`, n))
	}
	return records
}

// follow makes a job a good hour of so many distinct records, of which another importer wrote these files.
func follow(t *testing.T, job Job, inKafka int64, files ...[]string) Job {
	m := job.Manifest
	m.Stats, m.Findings.Followed = event.Stats{Verdict: event.Good, CountActual: inKafka, CountUnique: inKafka}, inKafka
	for _, own := range m.Files {
		m.Findings.Followed -= own.Records
	}
	for i, lines := range files {
		name, data := fmt.Sprintf("raw/theirs.%d", i), []byte(strings.Join(lines, "\n"))
		check(t, store.WriteFile(job.Store, name, data))
		m.Files = append(m.Files, wire.File{Name: name, Bytes: int64(len(data)), Foreign: true})
	}
	return job
}

func TestForeignFilesBesideOwn(t *testing.T) {
	records, _ := generate(t, traffic.Plan{Hosts: 1, Rate: 1})
	overflowing := defaultLimits()
	overflowing.numberBytes, overflowing.fingerprints = 0, 16
	for name, l := range map[string]limits{"in memory": defaultLimits(), "spilled": overflowing} {
		// Kafka had each record once, but the importer wrote ten twice.
		job := follow(t, newJob(t, 1, records[60:100]...), 100,
			slices.Concat([]string{"", "not JSON"}, records[:40]), records[30:60], nil)
		result, err := runWithin(t.Context(), job, l)
		check(t, err)
		if want := (Counts{Rows: 100, Duplicates: 10, Malformed: 1}); result.Counts != want {
			t.Errorf("%s: got %+v, want %+v", name, result, want)
		}
		rows, _ := refined(t, job)
		numbers := map[any]bool{}
		for _, row := range rows {
			numbers[row["sequence"]] = true
		}
		if len(rows) != 100 || len(numbers) != 100 {
			t.Errorf("%s: %d rows with %d numbers", name, len(rows), len(numbers))
		}
	}
}

func TestForeignFilesThatLackRecords(t *testing.T) {
	for name, c := range map[string]struct {
		files         [][]string
		allowed, want string
	}{
		"at the limit":          {files: [][]string{firstNumbers(98)}},
		"past it":               {files: [][]string{firstNumbers(97)}, want: "lack 3 of the 100 records"},
		"no file":               {want: "lack 100 of the 100 records"},
		"repeats hide nothing":  {files: [][]string{firstNumbers(50), firstNumbers(50)}, want: "lack 50 of"},
		"more than was counted": {files: [][]string{firstNumbers(101)}, allowed: "0"},
		"a lower limit":         {files: [][]string{firstNumbers(99)}, allowed: "0", want: "lack 1 of"},
		"a higher limit":        {files: [][]string{firstNumbers(50)}, allowed: "50"},
		"a percent sign":        {allowed: "5%", want: "not a number from 0 to 100"},
		"NaN":                   {allowed: "NaN", want: "not a number from 0 to 100"},
	} {
		job := follow(t, newJob(t, 0), 100, c.files...)
		if c.allowed != "" {
			job.Properties = map[string]string{absentProperty: c.allowed}
		}
		if _, err := Run(t.Context(), job); (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestUnreadableForeignFileIsNamed(t *testing.T) {
	for want, spoil := range map[string]func(*wire.File){
		"raw/theirs.0: it is Parquet":                           func(*wire.File) {},
		"raw/theirs.0: it has 4 bytes, but the manifest says 3": func(f *wire.File) { f.Bytes-- },
		"raw/merged: it is gone":                                func(f *wire.File) { f.Name = "raw/merged" },
	} {
		job := follow(t, newJob(t, 0), 1, []string{"PAR1"})
		spoil(&job.Manifest.Files[0])
		if _, err := Run(t.Context(), job); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestForeignFilesAreSharedBySize(t *testing.T) {
	files := slices.Repeat([]wire.File{{Foreign: true, Bytes: 50 * foreignRecordBytes}}, 5)
	if shares := Shares(files, 100); len(shares) != 3 {
		t.Errorf("got %d shares, want 3", len(shares))
	}
}
