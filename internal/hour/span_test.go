package hour

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestParseSpan(t *testing.T) {
	for text, want := range map[string]string{
		"2026-03-01T14":                  "2026-03-01T14",
		"2026-03-01":                     "2026-03-01",
		"2026-03-01T00..2026-03-01T23":   "2026-03-01",
		"2026-03-01 .. 2026-03-07":       "2026-03-01..2026-03-07",
		"2026-03-01 22:30..2026-03-02":   "2026-03-01T22..2026-03-02T23",
		"1969-12-31":                     "1969-12-31",
		"2026-03-01T00:30:00+01:00":      "2026-02-28T23",
		"2026-03-02..2026-03-01":         "the span ends at 2026-03-01T23, before it begins at 2026-03-02T00",
		"2026-03-01..":                   `"" is not an hour or a day`,
		"01/03/2026":                     `"01/03/2026" is not an hour or a day`,
		"2026-03-01T00..2026-03-01T24":   `"2026-03-01T24" is not an hour or a day`,
		"2026-03-01..2026-03-02..2026-3": `"2026-03-02..2026-3" is not an hour or a day`,
	} {
		s, err := ParseSpan(text)
		if err == nil && s.String() != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, %v; want %s", text, s, err, want)
		}
	}
}

func TestSpansBehaveLikeASet(t *testing.T) {
	random, model := rand.New(rand.NewPCG(1, 2)), map[Hour]bool{}
	var set Spans
	for range 2000 {
		if h := Hour(random.IntN(60)); random.IntN(4) > 0 {
			set, model[h] = set.Without(h), false
		} else {
			more := Span{h, h + Hour(random.IntN(6)) - 1}
			set = set.With(more)
			for h := range more.All() {
				model[h] = true
			}
		}
		for h := range Hour(70) {
			if set.Has(h) != model[h] {
				t.Fatalf("%v is wrong about %s", set, h)
			}
		}
		want := Hour(0)
		for model[want] {
			want++
		}
		if s, _ := (Spans{{0, 99}}).FirstOutside(set); s.First != want || set.Has(s.Last) || s.Last < 99 && !set.Has(s.Last+1) {
			t.Fatalf("the first span outside %v is %v", set, s)
		}
		for i := 1; i < len(set); i++ {
			if set[i].First <= set[i-1].Last+1 {
				t.Fatalf("%v is not sorted, or two spans touch", set)
			}
		}
	}
}
