package refine

import (
	"fmt"
	"testing"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/record/traffic"
)

// eachWay refines records by every way of finding duplicates, on several workers.
func eachWay(t *testing.T, fields config.Format, records []string, wantRows int64) {
	t.Helper()
	for name, shrink := range map[string]func(*limits){
		"in one read":        func(*limits) {},
		"suspects in memory": func(l *limits) { l.fingerprints = int64(len(records) - 1) },
		"on disk":            func(l *limits) { l.fingerprints = int64(len(records)/50 + 1) },
		"too many numbers":   func(l *limits) { l.numberBytes, l.fingerprints = 1, int64(len(records)-1) },
	} {
		l := defaultLimits()
		l.workers, l.recordsPerWorker = 3, 1
		shrink(&l)
		job := newJob(t, 4, records...)
		job.Fields = fields
		result, err := runWithin(t.Context(), job, l)
		check(t, err)
		rows, _ := refined(t, job)
		distinct := map[string]bool{}
		for _, row := range rows {
			distinct[fmt.Sprint(row)] = true
		}
		if int64(len(rows)) != wantRows || result.Rows != wantRows || result.Duplicates != int64(len(records))-wantRows {
			t.Errorf("%s: %d rows and %+v, want %d rows of %.2q", name, len(rows), result, wantRows, records[:2])
		}
		// Rows that differ only outside the columns look alike, which happens here only in short cases.
		if len(records) > 100 && len(distinct) != len(rows) {
			t.Errorf("%s: only %d of %d rows are distinct", name, len(distinct), len(rows))
		}
	}
}

func TestARestartReusesNumbersAndLosesNoRow(t *testing.T) {
	records, account := generate(t, traffic.Plan{Hosts: 3, Rate: 1, NoProcessID: true, Faults: []traffic.Fault{
		{Kind: traffic.Duplicates, Percent: 10}, {Kind: traffic.Restart, From: start.Add(20 * time.Minute)},
	}})
	eachWay(t, config.Format{Fields: config.DefaultSource("text").Fields}, records, account.Made)
}

func TestWhichRowsAreEqual(t *testing.T) {
	for _, c := range []struct {
		a, b string
		rows int64
	}{
		{`{"sequence":1,"ip":"a/"}`, `{ "ip":"a\/", "sequence":"1", "referer":null }`, 1},
		{`{"sequence":1,"backend":"x"}`, `{"sequence":1,"backend":"y"}`, 2},
		{`{"sequence":1,"server_pid":7,"time_firstbyte":0.50}`, `{"sequence":1,"server_pid":"7","time_firstbyte":5e-1}`, 1},
		{`{"sequence":1,"a":{"b":1}}`, `{"sequence":1,"a":{"b":2}}`, 2},
		{`{"sequence":1,"a":"x","b":"y"}`, `{"sequence":1,"a":"y","b":"x"}`, 2},
		{`{"sequence":1,"a":"x","a":"y"}`, `{"sequence":1,"a":"y","a":"x"}`, 2},
		{`{"sequence":1,"a":"x","a":"y"}`, `{"sequence":1,"a":"x","a":"y"}`, 1},
		{`{"sequence":1,"a":"007"}`, `{"sequence":1,"a":"7"}`, 2},
		{`{"sequence":1,"a":0.10000000000000000001}`, `{"sequence":1,"a":0.1}`, 2},
		{`{"sequence":1,"a":-0.025}`, `{"sequence":1,"a":-0.25}`, 2},
		{`{"sequence":12,"server_pid":7,"a":0.0250}`, `{"sequence":1.2e1,"server_pid":7.0,"a":25E-3}`, 1},
		{`{"sequence":0}`, `{"sequence":0}`, 1},
		{`{"ip":"a"}`, `{"ip":"a"}`, 2},
		{`{"sequence":"-","request":"/a"}`, `{"sequence":"-","request":"/b"}`, 2},
		{`{"sequence":0,"http_method":"<BADREQ>"}`, `{"sequence":0,"http_method":"<BADREQ>"}`, 2},
		{`{"sequence":1,"ip":"a"}`, `{"sequence":1,"ip":"b"}`, 2},
		{`{"sequence":1,"ip":""}`, `{"sequence":1}`, 2},
		{`{"sequence":1,"uri_path":"ab","uri_query":"c"}`, `{"sequence":1,"uri_path":"a","uri_query":"bc"}`, 2},
		{`{"sequence":18446744073709551614}`, `{"sequence":18446744073709551615}`, 2},
	} {
		eachWay(t, config.Format{Fields: config.DefaultSource("text").Fields}, []string{c.a, c.b}, c.rows)
	}
}

func TestASitesOwnFieldsTellRowsApart(t *testing.T) {
	eachWay(t, config.Format{Fields: config.Fields{Time: "meta.at", Host: "node", Process: "pid", Sequence: "n"}}, []string{
		`{"meta":{"at":1},"node":"a","pid":1,"n":1}`,
		`{"meta":{"at":1},"node":"a","pid":1,"n":1}`,
		`{"meta":{"at":2},"node":"a","pid":1,"n":1}`,
		`{"meta":{"at":1},"node":"b","pid":1,"n":1}`,
		`{"meta":{"at":1},"node":"a","pid":2,"n":1}`,
		`{"meta":{"at":1},"node":"a","pid":1,"n":2}`,
	}, 5)
}

func TestAnIDMakesARepeatADuplicate(t *testing.T) {
	records := []string{`{"id":"a","path":"/1"}`, `{"id":"a","path":"/2"}`, `{"id":0}`, `{"id":"-"}`, `{"id":""}`, `{"id":null}`, `{"id":false}`, `{"id":{}}`, `{"id":" "}`, `{}`, `{"n":1}`}
	records = append(records, records...)
	for fields, dropped := range map[config.Fields]int64{
		{Time: "dt"}: 0, {Time: "dt", ID: "id"}: 3, {Time: "dt", ID: "id", Sequence: "n"}: 4,
	} {
		eachWay(t, config.Format{Fields: fields}, records, int64(len(records))-dropped)
	}
}

func TestAGoodHoursStatisticsDoNotVouchForIDs(t *testing.T) {
	job := newJob(t, 1, `{"id":"a"}`, `{"id":"a"}`)
	job.Fields.ID = "id"
	job.Manifest.Stats = event.Stats{Verdict: event.Good, CountActual: 2, CountNullSequence: 2, CountDuplicate: 2}
	if _, result := refineAll(t, job); result.Duplicates != 1 || !MayHoldDuplicates(job) {
		t.Errorf("%+v", result.Counts)
	}
}

func TestFilesOfAFirstTryAreNotKept(t *testing.T) {
	job := newJob(t, 1, `{"sequence":1}`, `{"sequence":2}`, `{"sequence":3}`, `{ "sequence": 1 }`)
	l := defaultLimits()
	l.fileBytes = 1
	result, err := runWithin(t.Context(), job, l)
	check(t, err)
	if rows, files := refined(t, job); len(rows) != 3 || files != 3 || result.Rows != 3 || result.Duplicates != 1 {
		t.Errorf("%d rows in %d files, %+v", len(rows), files, result.Counts)
	}
}

// The records are twins, so a manifest that is believed shows as two rows.
func TestWhenTheManifestIsBelieved(t *testing.T) {
	for _, c := range []struct {
		stats  event.Stats
		limits event.Status
		rows   int64
	}{
		{event.Stats{Verdict: event.Good, CountActual: 2}, event.Pass, 2},
		{event.Stats{Verdict: event.Pending, CountActual: 2}, event.Pass, 1},
		{event.Stats{Verdict: event.Good, CountActual: 2}, event.Fail, 1},
		{event.Stats{Verdict: event.Good, CountActual: 1}, event.Pass, 1},
		{event.Stats{Verdict: event.Good, CountActual: 2, CountDuplicate: 1}, event.Pass, 1},
	} {
		job := newJob(t, 1, `{"sequence":1}`, `{"sequence":1}`)
		job.Manifest.Stats, job.Manifest.Checks = c.stats, []event.Check{{Name: "limits", Status: c.limits}}
		if result, err := Run(t.Context(), job); err != nil || result.Rows != c.rows {
			t.Errorf("%+v: %+v, %v", c, result, err)
		}
	}
}
