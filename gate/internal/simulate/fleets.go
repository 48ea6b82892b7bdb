package main

import "math"

func onlyHosts(n int) fault {
	return func(w *world) {
		rate := w.rate() / float64(n)
		for w.hosts = nil; len(w.hosts) < n; {
			w.hosts = append(w.hosts, &host{rate: rate})
		}
	}
}

// pods replaces each host with a series of pods, which live for 10 to 50 minutes each.
func pods(w *world) {
	steady := w.hosts
	w.hosts = nil
	for _, h := range steady {
		for from := 0.0; from < traceLength; {
			life := period{from, from + w.between(600, 3000)}
			w.hosts, from = append(w.hosts, &host{rate: h.rate, life: life}), life.to
		}
	}
}

// wildDates gives one record in 2,000 a date that is three hours ahead, or in 1970.
func wildDates(w *world) {
	w.always(func(r *record) {
		if w.IntN(2000) == 0 {
			r.misdated = []int64{3 * 3600, -origin.Unix()}[w.IntN(2)]
		}
	})
}

// junkPartition adds a partition that gets only health checks, which are a small part of the traffic.
func junkPartition(w *world) {
	const every = 30.0
	w.sendAtLeast(100 / every)
	w.junkEvery = every
}

func (w *world) sendAtLeast(rate float64) {
	busier := max(1, rate/w.rate())
	for _, h := range w.hosts {
		h.rate *= busier
	}
}

// fleetWideStop loses all that the hosts serve, from the first half of an hour until one or two hours later.
func fleetWideStop(w *world) {
	w.sendAtLeast(0.1) // The outage check passes over a silence that lacks fewer than 100 records.
	from := float64(2+w.IntN(4))*3600 + w.between(60, 1800)
	stop := period{from, from + w.between(3600, 7200)}
	for _, h := range w.hosts {
		h.during(stop, lose)
	}
}

func oneRecordAMinute(w *world) { w.hosts = []*host{{rate: 1.0 / 60}} }

// sleepsAtNight lets the traffic die away, by half every ten minutes, and come back five hours later.
func sleepsAtNight(w *world) {
	dusk := w.between(3600, 2*3600)
	w.wakefulness = func(at float64) float64 { return math.Exp2(-max(0, min(at-dusk, dusk+5*3600-at)) / 600) }
}

// maintenance restarts every host at once, in each hour, with two minutes of silence.
func maintenance(w *world) {
	for end := 3600.0; end < traceLength; end += 3600 {
		from := end - w.between(0, 3000)
		for _, h := range w.hosts {
			h.restarts = append(h.restarts, period{from, from + 120})
		}
	}
}
