package stats

import (
	"math"
	"slices"
)

const (
	// maxDisorder is how far below a new run's lowest number a range may lie and still join that run. It
	// allows for records that are dated slightly out of order.
	maxDisorder = 100
	// liveRuns is how many runs can still take new ranges. The most recently busy ones are kept.
	liveRuns = 8
	// staleMinutes caps the penalty for an idle run: a longer silence makes it no less likely to go on.
	staleMinutes = 30
	// maxRuns is the most runs that a stream may have in the hours compared. It allows several restarts a
	// minute.
	maxRuns = 1000
)

// run is the numbers of one counter, from its start until the next restart.
type run struct {
	spans                   spans
	count                   int64
	firstMinute, lastMinute int64
	busyMinute              int64 // The last minute in which it had over an eighth of the stream's numbers.
	pending                 spans // The ranges of the current minute, which are not yet in spans.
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
			live[at].pending = append(live[at].pending, next)
			live[at].count += width(next.first, next.last)
		}
		few := m.numbers.count() / 8
		for _, r := range live {
			if r.pending.count() > few {
				r.busyMinute = m.index()
			}
			if len(r.pending) > 0 {
				r.spans, r.pending, r.lastMinute = r.spans.with(r.pending), r.pending[:0], m.index()
			}
		}
		slices.SortStableFunc(live, func(a, b *run) int { return int(b.busyMinute - a.busyMinute) })
		live = live[:min(len(live), liveRuns)]
	}
	s.joinSplitRuns()
	s.reassignLongRequests()
	s.dropSparseRuns()
}

// bestRun returns the index of the run that a range most likely continues, or -1 if it more likely starts a
// new run. A run's cost is the count of numbers that it would skip to reach the range, times the square of the
// minutes for which it has been idle while another run was busy. The lowest cost wins.
func bestRun(live []*run, next span) int {
	best, least := -1, math.Inf(1)
	for i, r := range live {
		skipped, possible := r.distance(next)
		stale := float64(1 + min(live[0].busyMinute-r.busyMinute, staleMinutes))
		cost := (float64(skipped) + 1) * stale * stale
		// Once a later run has taken over, an earlier one gets the range only if that costs no more than
		// assuming a restart in which all the numbers below the range were lost.
		replaced := r.firstMinute < live[0].firstMinute && cost > float64(next.first)+1
		if possible && !replaced && cost < least {
			best, least = i, cost
		}
	}
	return best
}

// distance returns how many numbers the run would skip to take a range. It is not possible if the run already
// has one of the range's numbers, if the range lies too far below the run's start, or if the jump looks like a
// restart from the clock or a counter that wrapped.
func (r *run) distance(next span) (skipped uint64, possible bool) {
	at := r.spans.reaching(next.first)
	if at < len(r.spans) && r.spans[at].first <= next.last {
		return 0, false
	}
	if at == 0 && len(r.pending) == 0 {
		skipped = r.spans[0].first - next.last - 1
		return skipped, skipped <= maxDisorder && minuteOf(next.from) <= r.firstMinute+1
	}
	var below uint64
	if at > 0 {
		below = r.spans[at-1].last
	}
	if len(r.pending) > 0 {
		below = max(below, r.pending[len(r.pending)-1].last)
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

// clockStep is the factor in varnishkafka's sequence.number=time, which starts a counter at the Unix time in
// seconds times one million.
const clockStep = 1_000_000

// startsFromClock recognises a restart under sequence.number=time, where the numbers jump up instead of going
// back to 0. It reports whether the span's first number, read as a time, falls between the host's previous
// minute and the span's own time, with some slack on each side.
func startsFromClock(s span, previousMinute int64) bool {
	const early, late = 2 * 60, 30 * 60 // A long request is dated well before it is numbered.
	second := int64(s.first / clockStep)
	return second >= previousMinute*60-early && second <= s.from+late
}

// joinSplitRuns merges two runs that are really one. That happens when a run's first record is a long request,
// dated before records with lower numbers. Two runs are taken for one if their ranges interleave but share no
// number, since two real counters would have used some number twice.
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

// reassignLongRequests moves the highest spans of a run to a later run, if they fit gaps in that run. They are
// the later run's long requests, dated at a time when the old run still looked the better match.
func (s *stream) reassignLongRequests() {
	for i, old := range s.runs {
		later := s.runs[i+1 : min(i+1+liveRuns, len(s.runs))]
		for n := len(old.spans); n > 1; n-- {
			top := old.spans[n-1]
			at := slices.IndexFunc(later, func(r *run) bool { return r.firstMinute <= minuteOf(top.from)+1 && r.hasGapFor(top) })
			if at < 0 {
				break
			}
			old.spans, old.count = old.spans[:n-1], old.count-width(top.first, top.last)
			later[at].spans, later[at].count = later[at].spans.with(spans{top}), later[at].count+width(top.first, top.last)
		}
	}
}

// hasGapFor reports whether a span lies inside one of the run's gaps, and touches one end of it.
func (r *run) hasGapFor(s span) bool {
	at := r.spans.reaching(s.first)
	return at > 0 && at < len(r.spans) && r.spans[at].first > s.last && (r.spans[at-1].last+1 == s.first || r.spans[at].first-1 == s.last)
}

// dropSparseRuns removes each sparse run that begins and ends within the lifetime of a larger run. Such a run
// is made of records that have a wrong time, or were sent again with a new one, so the numbers between them
// are not lost. Its numbers move to outsideRuns, where they can still fill gaps.
func (s *stream) dropSparseRuns() {
	all := slices.Clone(s.runs)
	s.runs = s.runs[:0]
	for i, r := range all {
		sparse := r.count < width(r.spans[0].first, r.top())/2 || r.count <= 2 && r.spans[0].first > 0
		if sparse && slices.ContainsFunc(all[max(0, i-4*liveRuns):i], func(o *run) bool {
			return o.count > r.count && o.lastMinute >= r.lastMinute && o.lastMinute > r.firstMinute
		}) {
			s.outsideRuns = append(s.outsideRuns, r.spans...)
		} else {
			s.runs = append(s.runs, r)
		}
	}
}
