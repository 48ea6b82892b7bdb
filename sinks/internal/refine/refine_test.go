package refine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/record/traffic"
)

func TestTrafficAgreesWithTheStandardDecoder(t *testing.T) {
	records, account := generate(t, traffic.Plan{Hosts: 5, Rate: 1, Faults: []traffic.Fault{
		{Kind: traffic.Duplicates, Percent: 5}, {Kind: traffic.NoTime, Percent: 2}, {Kind: traffic.BadRequest, Percent: 2},
	}})
	job := newJob(t, 3, records...)
	result, err := Run(t.Context(), job)
	check(t, err)
	if want := (Counts{Rows: account.Made, Duplicates: account.Duplicated}); result.Counts != want {
		t.Errorf("got %+v, want %+v", result, want)
	}

	want := map[string]map[string]any{}
	for _, record := range records {
		var row map[string]any
		check(t, json.Unmarshal([]byte(record), &row))
		row["sequence"], row["response_size"] = int64(row["sequence"].(float64)), int64(row["response_size"].(float64))
		if ts, err := time.Parse(time.RFC3339, row["dt"].(string)); err == nil {
			row["ts"] = ts
		}
		want[fmt.Sprint(row["hostname"], row["sequence"])] = row
	}
	rows, files := refined(t, job)
	if len(rows) != len(want) || files != 1 {
		t.Fatalf("%d rows in %d files, want %d in one", len(rows), files, len(want))
	}
	for _, row := range rows {
		id := fmt.Sprint(row["hostname"], row["sequence"])
		for name, value := range row {
			if (rawIndex(name) >= 0 || name == "ts") && value != want[id][name] {
				t.Fatalf("%s: %s is %v, want %v", id, name, value, want[id][name])
			}
		}
		delete(want, id)
	}
}

func TestValues(t *testing.T) {
	for _, c := range []struct {
		column, record string
		want           any
		odd            int64
	}{
		{"http_status", `{"http_status":200}`, "200", 0},
		{"referer", `{"referer":{"a":[1]}}`, `{"a":[1]}`, 0},
		{"referer", `{"referer":null}`, nil, 0},
		{"referer", `{"referer":""}`, "", 0},
		{"uri_path", "{\"uri_path\":\"\\/\xff\xfe\\u00e9\\ud800\xe2\x82\"}", "/\uFFFD\uFFFDé\uFFFD\uFFFD", 0},
		{"sequence", `{"sequence":"9007199254740993"}`, int64(9007199254740993), 0},
		{"sequence", `{"sequence":9223372036854775808}`, nil, 1},
		{"response_size", `{"response_size":-1}`, int64(-1), 0},
		{"response_size", `{"response_size":"-"}`, nil, 1},
		{"response_size", `{"response_size":1.5,"sequence":[]}`, nil, 2},
		{"time_firstbyte", `{"time_firstbyte":"2.5e-1"}`, 0.25, 0},
		{"time_firstbyte", `{"time_firstbyte":"NaN"}`, nil, 1},
		{"ts", `{"dt":"2026-03-01 15:00:00.9+01:00"}`, start, 0},
		{"ts", `{"dt":1772373600000}`, start, 0},
		{"ts", `{"dt":"-","ts":1772373600}`, nil, 0},
	} {
		job := newJob(t, 1, c.record)
		result, err := Run(t.Context(), job)
		check(t, err)
		if rows, _ := refined(t, job); rows[0][c.column] != c.want || result.Odd != c.odd {
			t.Errorf("%q: %s is %#v with %d odd, want %#v with %d", c.record, c.column, rows[0][c.column], result.Odd, c.want, c.odd)
		}
	}
}

func TestAnEmptyHourHasOneFile(t *testing.T) {
	job := newJob(t, 0)
	result, err := Run(t.Context(), job)
	check(t, err)
	if rows, files := refined(t, job); len(rows) != 0 || files != 1 || result.Counts != (Counts{}) {
		t.Errorf("%d rows in %d files, %+v", len(rows), files, result)
	}
}

func TestAFullFileIsFollowedByAnother(t *testing.T) {
	job := newJob(t, 1, `{"sequence":1}`, `{"sequence":2}`, `{"sequence":3}`)
	l := defaultLimits()
	l.fileBytes = 1
	_, err := runWithin(t.Context(), job, l)
	check(t, err)
	if rows, files := refined(t, job); len(rows) != 3 || files != 3 {
		t.Errorf("%d rows in %d files", len(rows), files)
	}
}

func TestASegmentUnlikeItsManifestFailsTheJob(t *testing.T) {
	for cause, spoil := range map[string]func(Job){
		"the manifest says 2":        func(j Job) { j.Manifest.Files[1].Records++ },
		"the manifest says crc32c:0": func(j Job) { j.Manifest.Files[1].Checksum = "crc32c:00000000" },
		"no such file":               func(j Job) { check(t, j.Store.RemoveAll(j.Manifest.Files[1].Name)) },
	} {
		job := newJob(t, 2, `{"sequence":1}`, `{"sequence":2}`)
		spoil(job)
		_, err := Run(t.Context(), job)
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "1.json.gz") {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx, newJob(t, 1, `{}`)); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
