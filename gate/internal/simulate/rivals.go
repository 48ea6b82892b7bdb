package main

import (
	"slices"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
)

// watermark declares an hour when every partition has shown a record past its grace. Like the gate,
// it leaves out idle partitions, and believes no time that is ahead of the wall clock.
type watermark struct {
	grace, idleAfter int32
	latest, busyAt   []int32 // By partition.
	next             int32
	declared         declarations
}

func newWatermark(r config.Readiness, partitions int) *watermark {
	return &watermark{
		grace: int32(r.Grace.Seconds()), idleAfter: int32(r.IdleAfter.Seconds()),
		latest: make([]int32, partitions), busyAt: make([]int32, partitions),
	}
}

func (w *watermark) fetched(partition int, records []*record, lag int, now int32) {
	for _, r := range records {
		w.latest[partition] = max(w.latest[partition], min(r.dated, now))
	}
	if len(records) > 0 || lag > 0 {
		w.busyAt[partition] = now
	}
}

func (w *watermark) advance(now int32) {
	mark := slices.Max(w.latest)
	for i, latest := range w.latest {
		if now-w.busyAt[i] < w.idleAfter {
			mark = min(mark, latest)
		}
	}
	for ; w.next < judgedHours && mark >= (w.next+1)*3600+w.grace; w.next++ {
		w.declared[w.next] = []declaration{{at: now, holds: readBy(now)}}
	}
}

func readBy(second int32) func(*record) bool { return func(r *record) bool { return r.read <= second } }

// batchSQL judges each hour once, by percent_lost, when the watermark has passed it and max_wait is over.
func (p *playback) batchSQL(hours *[judgedHours][]*record) (declared declarations) {
	for h, passed := range p.watermark.declared {
		if len(passed) == 0 {
			continue
		}
		at := max(passed[0].at, int32(h+1)*3600+int32(p.source.Readiness.MaxWait.Seconds()))
		d := declaration{at: at, verdict: event.Good, holds: readBy(at)}
		if d.percent = p.percentLost(hours[h], d.holds); d.percent > *p.source.Checks.Loss.Fail {
			d.verdict = event.Bad
		}
		declared[h] = []declaration{d}
	}
	return declared
}

// percentLost computes the batch SQL's percent_lost. As users of that query do, it leaves out a host that has
// restarted with no process id.
func (w *world) percentLost(records []*record, landed func(*record) bool) float64 {
	groups := map[[2]int32][]uint64{}
	for _, r := range records {
		key := [2]int32{r.host}
		if w.ids {
			key[1] = r.process
		}
		if landed(r) {
			groups[key] = append(groups[key], r.sequence)
		}
	}
	var expected, distinct float64
	for _, numbers := range groups {
		if slices.Sort(numbers); w.ids || numbers[0] > 0 {
			expected += float64(numbers[len(numbers)-1] - numbers[0] + 1)
			distinct += float64(len(slices.Compact(numbers)))
		}
	}
	return (expected - distinct) / max(expected, 1) * 100
}
