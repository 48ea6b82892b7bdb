package stats

import "math"

// Gap is a range of sequence numbers that one run of a host skipped: no hour has a record with them.
type Gap struct {
	Host, Process string
	First, Last   uint64
	// From and To are the Unix seconds of the records before and after it, estimated within their minutes.
	From, To int64
}

// Count is how many numbers are missing.
func (g Gap) Count() int64 { return width(g.First, g.Last) }

// Between returns the gap's share of the seconds [start, end), taking its numbers to be evenly
// spread. The shares of adjacent periods add up to Count exactly.
func (g Gap) Between(start, end int64) int64 { return g.before(end) - g.before(start) }

func (g Gap) before(second int64) int64 {
	switch {
	case second <= g.From:
		return 0
	case second > g.To:
		return g.Count()
	}
	passed := (float64(second-g.From) - 0.5) / float64(g.To-g.From)
	return min(int64(passed*float64(g.Count()+1)), g.Count())
}

// gaps passes each gap in a stream's runs to visit. Some numbers only look missing, because their rows had no
// usable time and landed in another hour. Those go to filled instead, as a Gap of which only the count and the
// times mean anything.
func (h *history) gaps(s *stream, visit, filled func(Gap)) {
	var byMinute map[int64]spans
	report := func(first, last uint64, from, to int64) {
		layers := []spans{s.outsideRuns}
		if len(s.runs) > 1 {
			// Around a restart, a range may have been given to the wrong run, or both runs may have used the
			// same number. So a number is not missing if any run has it within a minute of the gap.
			if byMinute == nil {
				byMinute = map[int64]spans{}
			}
			for _, m := range s.from(minuteOf(from) - 1) {
				if m.index() > minuteOf(to)+1 {
					break
				}
				if byMinute[m.index()] == nil {
					byMinute[m.index()] = m.spans(nil)
				}
				layers = append(layers, byMinute[m.index()])
			}
		}
		without(first, last, layers, func(first, last uint64) {
			seen := last - first + 1
			without(first, last, []spans{s.elsewhere}, func(first, last uint64) {
				seen -= last - first + 1
				visit(Gap{Host: h.host, Process: s.process, First: first, Last: last, From: from, To: to})
			})
			if seen > 0 {
				filled(Gap{First: 1, Last: seen, From: from, To: to})
			}
		})
	}
	for _, r := range s.runs {
		lowest := r.spans[0]
		// If the host was seen before this run began, the run's first numbers may have been lost.
		if previous, found := h.before(r.begun()); found {
			first := lowest.first
			if h.couldBeginAtZero(s, r, previous) {
				first = h.firstNumber()
			} else if startsFromClock(lowest, minuteOf(previous.last)) {
				first -= first % clockStep
			}
			if first < lowest.first {
				report(first, lowest.first-1, previous.last, lowest.from)
			}
		}
		r.innerGaps(report)
	}
}

// innerGaps visits the gaps between a run's lowest and highest number. To date them, it walks the spans in
// order of number and keeps the time reached so far in clock.
func (r *run) innerGaps(visit func(first, last uint64, from, to int64)) {
	// latestFrom[i] is the latest second of spans[i:].
	latestFrom := make([]int64, len(r.spans)+1)
	latestFrom[len(r.spans)] = math.MinInt64
	for i := len(r.spans) - 1; i >= 0; i-- {
		latestFrom[i] = max(latestFrom[i+1], r.spans[i].to)
	}
	_, clock := r.timeOf(0, math.MinInt64)
	for i := 1; i < len(r.spans); i++ {
		from, to := r.timeOf(i, clock)
		// If all the higher numbers are dated in earlier minutes, the counter may not have reached them yet,
		// so this is not a gap. They are long requests whose neighbours are still to come, or the end of an
		// earlier run.
		if first := r.spans[i-1].last + 1; first < r.spans[i].first && minuteOf(latestFrom[i]) >= minuteOf(clock) {
			visit(first, r.spans[i].first-1, min(clock, from), from)
		}
		clock = to
	}
}

// timeOf estimates when span i got its numbers, given the time reached by the spans below it. A span of 16
// records or more is trusted. A shorter one may be misdated by a long request or a clock glitch, so its time
// is never taken to be before clock, or more than a minute after the next span's.
func (r *run) timeOf(i int, clock int64) (from, to int64) {
	const trusted, glitch = 16, 60
	s := r.spans[i]
	if width(s.first, s.last) >= trusted {
		return s.from, s.to
	}
	if i+1 < len(r.spans) && s.to > r.spans[i+1].from+glitch {
		s.from, s.to = min(s.from, r.spans[i+1].from), r.spans[i+1].from
	}
	return max(clock, s.from), max(clock, s.to)
}
