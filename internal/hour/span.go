package hour

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"
)

// Span is the hours from First to Last, both included.
type Span struct {
	First Hour `json:"first"`
	Last  Hour `json:"last"`
}

// Alone returns the span that has only this hour.
func (h Hour) Alone() Span { return Span{h, h} }

// Day returns the 24 hours of the hour's UTC day.
func (h Hour) Day() Span {
	first := h - Hour(h.Time().Hour())
	return Span{first, first + 23}
}

// Has reports whether an hour is in the span.
func (s Span) Has(h Hour) bool { return s.First <= h && h <= s.Last }

// Len counts the hours.
func (s Span) Len() int64 { return int64(s.Last-s.First) + 1 }

// All yields the hours in order.
func (s Span) All() iter.Seq[Hour] {
	return func(yield func(Hour) bool) {
		for h := s.First; h <= s.Last; h++ {
			if !yield(h) {
				return
			}
		}
	}
}

// String is the shortest text that ParseSpan reads as the span.
func (s Span) String() string {
	first, last := s.First.String(), s.Last.String()
	if s.First == s.First.Day().First && s.Last == s.Last.Day().Last {
		first, last = s.First.Time().Format(time.DateOnly), s.Last.Time().Format(time.DateOnly)
	}
	if first == last {
		return first
	}
	return first + ".." + last
}

// ParseSpan reads an hour, a day such as 2026-03-01, or two of those with .. between them.
func ParseSpan(text string) (Span, error) {
	from, to, isRange := strings.Cut(text, "..")
	if !isRange {
		to = from
	}
	start, startErr := parseHourOrDay(from)
	end, endErr := parseHourOrDay(to)
	if err := cmp.Or(startErr, endErr); err != nil {
		return Span{}, err
	}
	if end.Last < start.First {
		return Span{}, fmt.Errorf("the span ends at %s, before it begins at %s", end.Last, start.First)
	}
	return Span{start.First, end.Last}, nil
}

func parseHourOrDay(text string) (Span, error) {
	text = strings.TrimSpace(text)
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return Of(day).Day(), nil
	}
	h, err := Parse(text)
	if err != nil {
		return Span{}, fmt.Errorf("%.80q is not an hour or a day: write 2026-03-01T14 or 2026-03-01 (UTC), and FIRST..LAST for several", text)
	}
	return h.Alone(), nil
}

// Spans is a set of hours. It is sorted, and no two of its spans touch.
type Spans []Span

// Has reports whether an hour is in the set.
func (set Spans) Has(h Hour) bool {
	return slices.ContainsFunc(set, func(s Span) bool { return s.Has(h) })
}

// With returns the set and some more hours. An empty span adds none.
func (set Spans) With(more Span) Spans {
	if more.First > more.Last {
		return set
	}
	apart := slices.DeleteFunc(slices.Clone(set), func(s Span) bool {
		touches := s.First <= more.Last+1 && more.First <= s.Last+1
		if touches {
			more = Span{min(s.First, more.First), max(s.Last, more.Last)}
		}
		return touches
	})
	at, _ := slices.BinarySearchFunc(apart, more, func(a, b Span) int { return cmp.Compare(a.First, b.First) })
	return slices.Insert(apart, at, more)
}

// Without returns the set less one hour.
func (set Spans) Without(h Hour) (rest Spans) {
	for _, s := range set {
		if s.Has(h) {
			rest = rest.With(Span{s.First, h - 1}).With(Span{h + 1, s.Last})
		} else {
			rest = append(rest, s)
		}
	}
	return rest
}

// SpansOf returns the set of some hours.
func SpansOf(hours ...Hour) (set Spans) {
	for _, h := range hours {
		set = set.With(h.Alone())
	}
	return set
}

func (set Spans) String() string {
	texts := make([]string, len(set))
	for i, s := range set {
		texts[i] = s.String()
	}
	return strings.Join(texts, ", ")
}

// FirstOutside returns the set's first span that has no hour of another set, if there is one.
func (set Spans) FirstOutside(other Spans) (Span, bool) {
	for _, s := range set {
		for _, o := range other {
			if o.Has(s.First) {
				s.First = o.Last + 1
			} else if s.Has(o.First) {
				s.Last = o.First - 1
			}
		}
		if s.First <= s.Last {
			return s, true
		}
	}
	return Span{}, false
}
