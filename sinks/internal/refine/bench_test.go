//go:build unix

package refine

import (
	"errors"
	"syscall"
	"testing"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/traffic"
)

func BenchmarkRefine(b *testing.B) {
	records, _ := generate(b, traffic.Plan{Hosts: 50, Rate: 100})
	job, rows := newJob(b, 12, records...), int64(len(records))
	for _, c := range []struct {
		name  string
		stats event.Stats
	}{
		{"unique", event.Stats{Verdict: event.Good, CountActual: rows}},
		{"repeats", event.Stats{Verdict: event.Good, CountActual: rows, CountDuplicate: 1}},
	} {
		b.Run(c.name, func(b *testing.B) {
			job.Manifest.Stats = c.stats
			b.ReportAllocs()
			before := cpuTime(b)
			for b.Loop() {
				_, err := Run(b.Context(), job)
				check(b, errors.Join(err, job.Store.RemoveAll(job.Dir), job.Store.MkdirAll(job.Dir)))
			}
			b.ReportMetric(float64((cpuTime(b)-before).Microseconds())/float64(rows)/float64(b.N), "cpu-µs/row")
		})
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
