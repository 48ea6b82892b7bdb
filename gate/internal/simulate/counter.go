package main

import (
	"slices"
	"strconv"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/check"
	"github.com/hourgate/hourgate/gate/internal/mock"
	"github.com/hourgate/hourgate/internal/config"
)

// scraped gives every host a request counter, which Prometheus reads at an interval.
func scraped(everySeconds int32) fault { return func(w *world) { w.scrapeEvery = everySeconds } }

// counterCheck fails at the same percentage as the loss check, in an hour of any size.
func counterCheck(source *config.Source) config.OwnCheck {
	c := config.OwnCheck{Name: "served", Counter: config.DefaultCounter()}
	c.Fail, c.MinRecords = source.Checks.Loss.Fail, 0
	return c
}

type sample struct{ at, value float64 }

// counters stands in for Prometheus, and for the part of the gate that asks it.
type counters struct {
	check   config.OwnCheck
	samples [][]sample // By host.
}

// scrape reads each host's counter while the host is up. A restart sets it to 0, so what the old
// process served after its last scrape is never counted.
func (w *world) scrape(records []record) [][]sample {
	samples := make([][]sample, len(w.hosts))
	for i, h := range w.hosts {
		var count float64
		var process int32
		own := slices.DeleteFunc(slices.Clone(records), func(r record) bool { return int(r.host) != i })
		for at := w.Int32N(w.scrapeEvery); at < traceLength; at += w.scrapeEvery {
			for int(process) < len(h.restarts) && float64(at) >= h.restarts[process].from {
				count, process = 0, process+1
			}
			for ; len(own) > 0 && own[0].dated < at; own = own[1:] {
				if own[0].process == process {
					count++
				}
			}
			if !slices.ContainsFunc(h.restarts, func(down period) bool { return down.holds(float64(at)) }) {
				samples[i] = append(samples[i], sample{float64(at), count})
			}
		}
	}
	return samples
}

// increase imitates PromQL's increase over an hour. It treats a decrease as a counter reset, and extrapolates
// from the first and last sample towards the hour's ends. It extrapolates all the way if no sample is overdue
// there, and never to a counter below 0.
func increase(all []sample, end float64) (records float64, exists bool) {
	start := end - 3600
	in := slices.DeleteFunc(slices.Clone(all), func(s sample) bool { return s.at <= start || s.at > end })
	if len(in) < 2 {
		return 0, false
	}
	first, last := in[0], in[len(in)-1]
	records = last.value - first.value
	for i := 1; i < len(in); i++ {
		if in[i].value < in[i-1].value {
			records += in[i-1].value
		}
	}
	span := last.at - first.at
	interval := span / float64(len(in)-1)
	stretch := func(toEnd float64) float64 {
		if toEnd >= 1.1*interval {
			return interval / 2
		}
		return toEnd
	}
	before := stretch(first.at - start)
	if records > 0 {
		before = min(before, span*first.value/records)
	}
	return records * (before + span + stretch(end-last.at)) / span, true
}

// answer gives the gate the results that are due.
func (c *counters) answer(d *mock.Deployment, now int32) error {
	for h := range d.Gate.Checking() {
		end := h.End() - origin.Unix()
		if int64(now) < end+int64(c.check.Delay.Seconds()) {
			continue
		}
		counted, landed := map[string]float64{}, map[string]int64{}
		for host, samples := range c.samples {
			if records, exists := increase(samples, float64(end)); exists {
				counted["h"+strconv.Itoa(host)] = records
			}
		}
		rows, err := d.Hosts(h)
		if err != nil {
			return err
		}
		for _, row := range rows {
			landed[row.Text("hostname")] += row.Count("count_unique")
		}
		d.Gate.Answer(h, []event.Check{check.Counter(c.check, counted, landed)})
	}
	return nil
}
