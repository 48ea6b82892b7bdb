package stats

import (
	"math"
	"slices"
)

const (
	// disorder is how far below all of a new run's numbers another may be and still belong to it.
	disorder = 100
	// liveRuns is how many of a stream's runs may be continued: those that were most recently.
	liveRuns = 8
	// staleMinutes is the silence after which a run is as unlikely to go on as it will ever be.
	staleMinutes = 30
	// maxRuns is how many runs a stream may have around an hour: several restarts a minute.
	maxRuns = 1000
)

// run is one unbroken numbering.
type run struct {
	spans                   spans
	count                   int64
	firstMinute, lastMinute int64
	busyMinute              int64 // The last in which it had more than a few of the stream's records.
	fresh                   spans // This minute's, not yet in spans.
}

// begun is the minute of the run's lowest number.
func (r *run) begun() int64 { return minuteOf(r.spans[0].from) }

func (r *run) top() uint64 { return r.spans[len(r.spans)-1].last }

// findRuns takes the minutes in order, and gives each range to the run that it continues best. A
// range that no run can take, mostly because they have all used its numbers, starts another.
func (s *stream) findRuns() {
	var live []*run // The most recently busy first.
	var ranges spans
	for _, m := range s.minutes {
		ranges = m.spans(ranges[:0])
		for _, next := range ranges {
			at := bestRun(live, next)
			if at < 0 && len(s.runs) == maxRuns {
				s.runs, s.tooManyRuns = nil, true
				return
			}
			if at < 0 {
				r := &run{firstMinute: m.index(), busyMinute: m.index(), lastMinute: m.index()}
				s.runs = append(s.runs, r)
				live, at = slices.Insert(live, 0, r), 0
			}
			live[at].fresh = append(live[at].fresh, next)
			live[at].count += width(next.first, next.last)
		}
		few := m.numbers.count() / 8
		for _, r := range live {
			if r.fresh.count() > few {
				r.busyMinute = m.index()
			}
			if len(r.fresh) > 0 {
				r.spans, r.fresh, r.lastMinute = r.spans.with(r.fresh), r.fresh[:0], m.index()
			}
		}
		slices.SortStableFunc(live, func(a, b *run) int { return int(b.busyMinute - a.busyMinute) })
		live = live[:min(len(live), liveRuns)]
	}
	s.joinSplitRuns()
	s.returnStrays()
	s.dissolveEchoes()
}

// bestRun weighs the numbers that a run would skip against how long it has been silent while
// another went on. It returns -1 if a new run is the better guess.
func bestRun(live []*run, next span) int {
	best, least := -1, math.Inf(1)
	for i, r := range live {
		skipped, possible := r.distance(next)
		stale := float64(1 + min(live[0].busyMinute-r.busyMinute, staleMinutes))
		cost := (float64(skipped) + 1) * stale * stale
		// A run that another has replaced must fit better than a new one that has lost its head.
		replaced := r.firstMinute < live[0].firstMinute && cost > float64(next.first)+1
		if possible && !replaced && cost < least {
			best, least = i, cost
		}
	}
	return best
}

// distance returns how many numbers lie between a range and the run's nearest below it.
func (r *run) distance(next span) (skipped uint64, possible bool) {
	at := r.spans.reaching(next.first)
	if at < len(r.spans) && r.spans[at].first <= next.last {
		return 0, false
	}
	if at == 0 && len(r.fresh) == 0 {
		skipped = r.spans[0].first - next.last - 1
		return skipped, skipped <= disorder && minuteOf(next.from) <= r.firstMinute+1
	}
	var below uint64
	if at > 0 {
		below = r.spans[at-1].last
	}
	if len(r.fresh) > 0 {
		below = max(below, r.fresh[len(r.fresh)-1].last)
	}
	skipped = next.first - below - 1
	return skipped, skipped < clockStep/2 || !startsFromClock(next, r.lastMinute) && !wrapsTo(next, below)
}

// wrapsTo reports whether a span ends at the top of a counter that has since wrapped round to a low number.
func wrapsTo(s span, low uint64) bool {
	const near = 1 << 24 // More than any host counts in a minute.
	for _, top := range [...]uint64{math.MaxInt32, math.MaxUint32, math.MaxInt64, math.MaxUint64} {
		if low < near && top-s.last < near {
			return true
		}
	}
	return false
}

// clockStep is what one second adds to the first number of a host that starts from the clock.
const clockStep = 1_000_000

// startsFromClock recognises varnishkafka's sequence.number=time, where a restart jumps up: the
// span's numbers tell of a start between the host's previous minute and the span's own time.
func startsFromClock(s span, previousMinute int64) bool {
	const early, late = 2 * 60, 30 * 60 // A long request is dated well before it is numbered.
	second := int64(s.first / clockStep)
	return second >= previousMinute*60-early && second <= s.from+late
}

// joinSplitRuns mends a run that began as two, as when its first record was a long request dated
// before its neighbours. Two real runs cannot cover the same numbers and share none.
func (s *stream) joinSplitRuns() {
	for i := len(s.runs) - 1; i > 0; i-- {
		late := s.runs[i]
		for _, early := range slices.Backward(s.runs[max(0, i-liveRuns):i]) {
			if early.spans[0].first > late.top() || late.spans[0].first > early.top() || early.spans.shareWith(late.spans) {
				continue
			}
			early.spans, early.count = early.spans.with(late.spans), early.count+late.count
			early.lastMinute = max(early.lastMinute, late.lastMinute)
			s.runs = slices.Delete(s.runs, i, i+1)
			break
		}
	}
}

// returnStrays takes from the top of a run the lone numbers that fit holes in a run that took over.
// They are the new run's long requests, dated when the old one still seemed the better match.
func (s *stream) returnStrays() {
	for i, old := range s.runs {
		later := s.runs[i+1 : min(i+1+liveRuns, len(s.runs))]
		for n := len(old.spans); n > 1; n-- {
			top := old.spans[n-1]
			at := slices.IndexFunc(later, func(r *run) bool { return r.firstMinute <= minuteOf(top.from)+1 && r.hasHoleFor(top) })
			if at < 0 {
				break
			}
			old.spans, old.count = old.spans[:n-1], old.count-width(top.first, top.last)
			later[at].spans, later[at].count = later[at].spans.with(spans{top}), later[at].count+width(top.first, top.last)
		}
	}
}

func (r *run) hasHoleFor(s span) bool {
	at := r.spans.reaching(s.first)
	return at > 0 && at < len(r.spans) && r.spans[at].first > s.last && (r.spans[at-1].last+1 == s.first || r.spans[at].first-1 == s.last)
}

// dissolveEchoes drops the sparse runs that live wholly within the lifetime of a larger one. They
// are records with a wrong time, or sent again with a new one, and what lies between them is no loss.
func (s *stream) dissolveEchoes() {
	all := slices.Clone(s.runs)
	s.runs = s.runs[:0]
	for i, r := range all {
		sparse := r.count < width(r.spans[0].first, r.top())/2 || r.count <= 2 && r.spans[0].first > 0
		if sparse && slices.ContainsFunc(all[max(0, i-4*liveRuns):i], func(o *run) bool {
			return o.count > r.count && o.lastMinute >= r.lastMinute && o.lastMinute > r.firstMinute
		}) {
			s.loose = append(s.loose, r.spans...)
		} else {
			s.runs = append(s.runs, r)
		}
	}
}
