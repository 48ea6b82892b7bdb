package stats

import (
	"cmp"
	"slices"
)

// history is everything known of one host around an hour.
type history struct {
	host    string
	streams []*stream // Sorted by process.
}

// stream is the history of one process id.
type stream struct {
	process string
	minutes []*minute // Sorted by time. They may be shared with a Sets, so do not change them.
	runs    []*run
	// outsideRuns is the numbers that arrived but belong to no run. They can fill a gap, but never open one.
	outsideRuns spans
	// elsewhere is the numbers of rows with no time that landed in other hours. They fill gaps too.
	elsewhere spans

	tooManyRuns bool // The stream exceeded maxRuns, and runs is empty.
}

// newHistory collects a host's numbers and splits them into runs. sets[0] is the hour that is being measured,
// and the rest are the hours around it.
func newHistory(host string, sets []*Sets) *history {
	h := &history{host: host}
	byProcess := map[string]*stream{}
	for i, s := range sets {
		for _, series := range s.hosts[host] {
			st := byProcess[series.process]
			if st == nil {
				st = &stream{process: series.process}
				byProcess[series.process] = st
				h.streams = append(h.streams, st)
			}
			st.minutes = append(st.minutes, series.minutes...)
			untimed := &st.outsideRuns
			if i > 0 {
				untimed = &st.elsewhere
			}
			for first, last := range series.untimed.ranges() {
				*untimed = append(*untimed, span{first: first, last: last})
			}
		}
	}
	slices.SortFunc(h.streams, func(a, b *stream) int { return cmp.Compare(a.process, b.process) })
	for _, st := range h.streams {
		st.minutes = mergeMinutes(st.minutes)
		st.findRuns()
		st.outsideRuns, st.elsewhere = st.outsideRuns.coalesced(), st.elsewhere.coalesced()
	}
	return h
}

// mergeMinutes sorts minutes by time, and merges the entries that cover the same minute.
func mergeMinutes(minutes []*minute) []*minute {
	slices.SortFunc(minutes, func(a, b *minute) int { return cmp.Compare(a.first, b.first) })
	joined := minutes[:0]
	for _, m := range minutes {
		last := len(joined) - 1
		if last < 0 || joined[last].index() != m.index() {
			joined = append(joined, m)
			continue
		}
		both := &minute{first: joined[last].first, last: max(joined[last].last, m.last)}
		both.numbers.union(&joined[last].numbers)
		both.numbers.union(&m.numbers)
		joined[last] = both
	}
	return joined
}

// from returns the stream's minutes from an index on.
func (s *stream) from(index int64) []*minute {
	at, _ := slices.BinarySearchFunc(s.minutes, index, func(m *minute, index int64) int { return cmp.Compare(m.index(), index) })
	return s.minutes[at:]
}

// before returns the host's activity, over all its processes, in the last minute before index in which it had
// records.
func (h *history) before(index int64) (previous activity, found bool) {
	for _, s := range h.streams {
		earlier := s.minutes[:len(s.minutes)-len(s.from(index))]
		if len(earlier) == 0 {
			continue
		}
		m := earlier[len(earlier)-1]
		a := activity{last: m.last, count: m.numbers.count()}
		switch {
		case !found || m.index() > minuteOf(previous.last):
			previous, found = a, true
		case m.index() == minuteOf(previous.last):
			previous = activity{last: max(a.last, previous.last), count: a.count + previous.count}
		}
	}
	return previous, found
}

// activity describes one minute of a host.
type activity struct {
	last  int64 // The Unix second of its latest record.
	count int64
}

// couldBeginAtZero reports whether the host had time, since it was last seen, to count from 0 up to the run's
// lowest number. It allows for four times the rate of the minutes around. If there was no time, the run is not
// a restart: it may be an old process that is finishing its last requests.
func (h *history) couldBeginAtZero(s *stream, r *run, previous activity) bool {
	perMinute := previous.count
	next := s.from(r.begun())
	for _, m := range next[:min(2, len(next))] {
		perMinute = max(perMinute, m.numbers.count())
	}
	const margin = 4
	minutes := r.begun() - minuteOf(previous.last) + 1
	return float64(r.spans[0].first) <= margin*float64(perMinute)*float64(minutes)+maxDisorder
}

// firstNumber returns the number at which the host's counters start. That is 1 if some run starts at 1 and
// none starts at 0, and otherwise 0.
func (h *history) firstNumber() (first uint64) {
	for _, s := range h.streams {
		for _, r := range s.runs {
			switch r.spans[0].first {
			case 0:
				return 0
			case 1:
				first = 1
			}
		}
	}
	return first
}

// isRestart reports whether the run took the place of an earlier one of the host.
func (h *history) isRestart(s *stream, r *run) bool {
	if r != s.runs[0] {
		return true
	}
	previous, found := h.before(s.minutes[0].index())
	if !found {
		return false
	}
	return h.couldBeginAtZero(s, r, previous) || startsFromClock(r.spans[0], minuteOf(previous.last))
}
