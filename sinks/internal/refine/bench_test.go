package refine

import (
	"errors"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/record/traffic"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

func BenchmarkRefine(b *testing.B) {
	records, _ := generate(b, traffic.Plan{Hosts: 50, Rate: 100})
	job, rows := newJob(b, 12, records...), int64(len(records))
	own := tableOf(strings.Fields(`ts:timestamp:dt hostname:string sequence:bigint ip:string http_method:string uri_host:string
		uri_path:string uri_query:string http_status:bigint response_size:bigint time_firstbyte:double cache_status:string
		content_type:string referer:string user_agent:string`)...)
	unique := event.Stats{Verdict: event.Good, CountActual: rows}
	repeats := event.Stats{Verdict: event.Good, CountActual: rows, CountDuplicate: 1}
	for _, c := range []struct {
		name  string
		table config.Table
		stats event.Stats
	}{
		{"webrequest/unique", config.Table{}, unique},
		{"webrequest/repeats", config.Table{}, repeats},
		{"own/unique", own, unique},
		{"own/repeats", own, repeats},
		{"own/restart", own, event.Stats{CountRestarts: 1}},
	} {
		b.Run(c.name, func(b *testing.B) {
			job.Table, job.Manifest.Stats = c.table, c.stats
			b.ReportAllocs()
			before := testenv.CPUTime(b)
			for b.Loop() {
				_, err := Run(b.Context(), job)
				check(b, errors.Join(err, job.Store.RemoveAll(job.Dir), job.Store.MkdirAll(job.Dir)))
			}
			b.ReportMetric(float64((testenv.CPUTime(b)-before).Microseconds())/float64(rows)/float64(b.N), "cpu-µs/row")
		})
	}
}
