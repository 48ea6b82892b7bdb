package stats

import (
	"cmp"
	"slices"
	"sort"
)

// span is consecutive numbers of one minute, with the estimated seconds of its two ends.
type span struct {
	first, last uint64
	from, to    int64
}

// spans is sorted by number and has no overlaps, unless a comment says otherwise.
type spans []span

// spans cuts a minute's numbers into ranges, and appends them to into. Only the minute's first and last second
// are stored, so the times between are interpolated. That goes by a number's rank and not its value, so that
// one outlier does not distort the rest.
func (m *minute) spans(into spans) spans {
	steps, rank := max(m.numbers.count()-1, 1), int64(0)
	second := func(rank int64) int64 { return m.first + (m.last-m.first)*rank/steps }
	for first, last := range m.numbers.ranges() {
		next := rank + width(first, last)
		into = append(into, span{first: first, last: last, from: second(rank), to: second(next - 1)})
		rank = next
	}
	return into
}

func (s spans) count() (n int64) {
	for _, one := range s {
		n += width(one.first, one.last)
	}
	return n
}

// reaching returns the index of the first span that ends at or above a number.
func (s spans) reaching(number uint64) int {
	if len(s) == 0 || s[len(s)-1].last < number {
		return len(s)
	}
	return sort.Search(len(s), func(i int) bool { return s[i].last >= number })
}

// with merges in spans that share no number with s. They usually belong near its end.
func (s spans) with(more spans) spans {
	i, j := len(s)-1, len(more)-1
	s = append(s, more...)
	for at := len(s) - 1; j >= 0; at-- {
		if i >= 0 && s[i].first > more[j].first {
			s[at], i = s[i], i-1
		} else {
			s[at], j = more[j], j-1
		}
	}
	return s
}

func (s spans) shareWith(other spans) bool {
	return slices.ContainsFunc(other, func(o span) bool {
		at := s.reaching(o.first)
		return at < len(s) && s[at].first <= o.last
	})
}

// coalesced sorts spans and merges those that overlap. The times in the result mean nothing.
func (s spans) coalesced() spans {
	slices.SortFunc(s, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	out := s[:0]
	for _, next := range s {
		if last := len(out) - 1; last >= 0 && next.first <= out[last].last {
			out[last].last = max(out[last].last, next.last)
		} else {
			out = append(out, next)
		}
	}
	return out
}

// without yields the parts of [first, last] that none of the layers holds, in order.
func without(first, last uint64, layers []spans, yield func(first, last uint64)) {
	if len(layers) == 0 {
		yield(first, last)
		return
	}
	for _, held := range layers[0][layers[0].reaching(first):] {
		if held.first > last {
			break
		}
		if held.first > first {
			without(first, held.first-1, layers[1:], yield)
		}
		if held.last >= last {
			return
		}
		first = held.last + 1
	}
	without(first, last, layers[1:], yield)
}
