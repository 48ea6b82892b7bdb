package stats

import (
	"math"
	"slices"
	"testing"
)

// stretch is the numbers first to last, evenly spread over some seconds from noon.
type stretch struct {
	process     string
	first, last uint64
	from, to    int64
}

func hoursOf(stretches []stretch) map[int64]*Sets {
	hours := map[int64]*Sets{}
	for _, s := range stretches {
		for n := s.first; n <= s.last; n++ {
			second := noon + s.from + (s.to-s.from)*int64(n-s.first)/int64(max(s.last-s.first, 1))
			if hours[second/3600] == nil {
				hours[second/3600] = &Sets{}
			}
			hours[second/3600].Series("h", s.process).Add(timed(second, n))
		}
	}
	return hours
}

func TestMissingByHour(t *testing.T) {
	const clock = noon * clockStep
	for _, c := range []struct {
		name      string
		stretches []stretch
		missing   []int64
		restarts  int64
	}{
		{"disorder across the edge", []stretch{{"", 1, 98, -99, -2}, {"", 100, 100, -1, -1}, {"", 99, 99, 0, 0}, {"", 101, 200, 1, 100}}, []int64{0, 0}, 0},
		{"loss across the edge", []stretch{{"", 1, 100, -120, -21}, {"", 151, 250, 30, 129}}, []int64{20, 30}, 0},
		{"whole hours lost", []stretch{{"", 1, 100, -100, -1}, {"", 7301, 7400, 7200, 7299}}, []int64{0, 3600, 3600, 0}, 0},
		{"a large gap in the only minute", []stretch{{"", 0, 9, 0, 9}, {"", 900_000, 900_009, 50, 59}}, []int64{899_990}, 0},
		{"a request numbered at its end", []stretch{{"", 1, 899, -300, 598}, {"", 900, 900, -200, -200}, {"", 901, 999, 600, 698}}, []int64{0, 0}, 0},
		{"a request numbered at its start, not yet delivered", []stretch{{"", 1, 99, 1, 99}, {"", 101, 999, 101, 999}}, []int64{1}, 0},
		{"a restart", []stretch{{"", 5000, 5599, 0, 599}, {"", 0, 599, 610, 1209}}, []int64{0}, 1},
		{"a new run passes the old one's end", []stretch{{"", 0, 299, 0, 299}, {"", 0, 999, 310, 1309}}, []int64{0}, 1},
		{"the old run fills no gap in the new", []stretch{{"", 0, 999, 0, 999}, {"", 0, 499, 1000, 1499}, {"", 600, 999, 1600, 1999}}, []int64{100}, 1},
		{"lost first numbers", []stretch{{"", 5000, 5599, 0, 599}, {"", 200, 599, 800, 1199}}, []int64{200}, 1},
		{"lost first numbers above the old process's numbers", []stretch{{"1", 0, 99, 0, 99}, {"2", 200, 599, 300, 699}}, []int64{200}, 1},
		{"lost first numbers above a dead run's numbers", []stretch{{"", 0, 179, 0, 179}, {"", 0, 1799, 180, 1979}, {"", 200, 599, 2180, 2579}}, []int64{200}, 2},
		{"a counter that starts at 1", []stretch{{"1", 5000, 5599, 0, 599}, {"2", 1, 599, 610, 1209}}, []int64{0}, 1},
		{"lost first numbers of a counter that starts at 1", []stretch{{"", 1, 599, 0, 599}, {"", 200, 599, 800, 1199}}, []int64{199}, 1},
		{"a lost 0 of a counter that starts at 0", []stretch{{"", 0, 599, 0, 599}, {"", 1, 599, 610, 1209}}, []int64{1}, 1},
		{"overlapping processes", []stretch{{"1", 5000, 5899, 0, 899}, {"2", 0, 899, 300, 1199}}, []int64{0}, 1},
		{"a restart from the clock", []stretch{{"", clock, clock + 599, 0, 599}, {"", clock + 610e6, clock + 610e6 + 99, 610, 709}}, []int64{0}, 1},
		{"lost first numbers from the clock", []stretch{{"", clock, clock + 599, 0, 599}, {"", clock + 610e6 + 40, clock + 610e6 + 99, 650, 709}}, []int64{40}, 1},
		{"a large gap soon after a start from the clock", []stretch{{"", clock, clock + 599, 0, 599}, {"", clock + 2e6, clock + 2e6 + 99, 1200, 1299}}, []int64{1_999_400}, 0},
		{"a clock stepped back across the edge", []stretch{{"", 1000, 1399, -200, 199}, {"", 1400, 1999, -100, 499}}, []int64{0, 0}, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			total, missing := measureAll(hoursOf(c.stretches))
			if !slices.Equal(missing, c.missing) || total.restarts != c.restarts {
				t.Errorf("got %v missing and %d restarts, want %v and %d", missing, total.restarts, c.missing, c.restarts)
			}
		})
	}
}

// BenchmarkLargeHour measures 720 million numbers from 100 hosts, with 720,000 gaps.
func BenchmarkLargeHour(b *testing.B) {
	const hosts, perMinute = 100, 120_000
	var one, own Sets
	series := one.Series("h", "")
	for n := range uint64(60 * perMinute) {
		if n%1000 != 500 {
			series.Add(timed(noon+int64(n*60/perMinute), n))
		}
	}
	text, err := one.MarshalText()
	if err != nil || one.UnmarshalText(text) != nil {
		b.Fatal("the sets did not survive encoding")
	}
	own.Merge(&one, 1, math.MaxInt)
	for b.Loop() {
		gaps := 0
		for range hosts {
			Measure("h", noon, &own, nil, func(Gap) { gaps++ })
		}
		if gaps != 720_000 {
			b.Fatalf("found %d gaps", gaps)
		}
	}
}

// The wrap may come in the first, the last or the only minute that is known.
func TestACounterThatWrapsLosesNothing(t *testing.T) {
	for _, top := range []uint64{math.MaxInt32 - 1, math.MaxInt32, math.MaxUint32, math.MaxInt64} {
		for _, start := range []uint64{0, 1} {
			for _, before := range []int64{5, 25, 400} {
				for _, after := range []int64{5, 25, 400} {
					for _, at := range []int64{0, 30, 1830} {
						total, _ := measureAll(hoursOf([]stretch{
							{"", top - uint64(before), top, at - before - 1, at - 1}, {"", start, start + uint64(after), at, at + after},
						}))
						if total.missing != 0 {
							t.Errorf("from %d to %d at second %d, with %d before and %d after: %d missing", top, start, at, before, after, total.missing)
						}
					}
				}
			}
		}
	}
}

func TestUnnumberedMinutesAreMergedAndStored(t *testing.T) {
	var a, b, stored Sets
	for _, second := range []int64{125, 10, 5} {
		a.Series("a", "").Add(Record{Second: noon + second, Timed: true})
		b.Series("b", "").Add(Record{Second: noon + second + 1, Timed: true})
	}
	a.Series("a", "").Add(Record{Second: noon + 600})
	a.Series("a", "").Add(timed(noon+700, 1))
	a.Merge(&b, 10, 100)
	text, err := a.MarshalText()
	if err == nil {
		err = stored.UnmarshalText(text)
	}
	want := []Minute{{From: noon + 5, To: noon + 11, Count: 4}, {From: noon + 125, To: noon + 126, Count: 2}}
	if got := slices.Collect(stored.UnnumberedMinutes()); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
