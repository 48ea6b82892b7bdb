package stats

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/hourgate/hourgate/internal/arith"
)

const noon = 1_772_366_400

func measure(own *Sets, around ...*Sets) (rows []Row, gaps []Gap) {
	rows = Measure("h", noon, own, around, func(g Gap) { gaps = append(gaps, g) })
	return rows, gaps
}

func timed(second int64, sequence uint64) Record {
	return Record{Second: second, Timed: true, Sequence: sequence, Numbered: true}
}

func TestClassicFigures(t *testing.T) {
	var s Sets
	for _, r := range []Record{
		timed(noon, 10), timed(noon+1, 11), timed(noon+1, 11), timed(noon+70, 15), timed(noon+70, 19),
		{Sequence: 12, Numbered: true}, {Second: noon, Timed: true, BadRequest: true},
	} {
		s.Series("h", "7").Add(r)
	}
	rows, gaps := measure(&s)
	want := []Row{{
		Host: "h", Process: "7", Numbered: true, SequenceMin: 10, SequenceMax: 19,
		CountActual: 7, CountExpected: 10, CountDifferent: 3, CountDuplicate: 2, CountNullSequence: 1,
		CountBadRequests: 1, CountIncomplete: 1, PercentDifferent: rows[0].PercentDifferent,
		CountUnique: 6, CountMissing: 5, PercentMissing: 45.45454545, CountUnusable: 2,
	}}
	if !reflect.DeepEqual(rows, want) || math.Abs(rows[0].PercentDifferent+30) > 1e-9 {
		t.Errorf("got %+v\nwant %+v", rows, want)
	}
	if len(gaps) != 2 || gaps[0].First != 13 || gaps[0].Last != 14 || gaps[1].First != 16 || gaps[1].Last != 18 {
		t.Errorf("gaps %+v", gaps)
	}
}

func TestTheWholeRangeOfNumbers(t *testing.T) {
	var s Sets
	for i, n := range []uint64{0, 1<<32 - 1, 1 << 32, math.MaxUint64} {
		s.Series("h", "").Add(timed(noon+int64(i), n))
	}
	rows, _ := measure(&s)
	if r := rows[0]; r.SequenceMax != math.MaxUint64 || r.CountExpected != arith.MaxCount || r.CountMissing != arith.MaxCount {
		t.Errorf("got %+v", r)
	}
}

// However records are spread over commits and stored on the way, the figures are the same.
func TestMergingAndEncodingChangeNothing(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		var whole, merged Sets
		parts := make([]Sets, 1+random.IntN(12))
		for n := range uint64(5000) {
			r := timed(noon+int64(n)/2, 1<<32-2500+n)
			r.Timed, r.Numbered = random.IntN(50) > 0, random.IntN(50) > 0
			for range []int{0, 1, 1, 1, 1, 1, 2}[random.IntN(7)] {
				whole.Series("h", "").Add(r)
				parts[random.IntN(len(parts))].Series("h", "").Add(r)
			}
		}
		for i := range parts {
			text, err := parts[i].MarshalText()
			var decoded Sets
			if err != nil || decoded.UnmarshalText(text) != nil || decoded.Pieces() != parts[i].Pieces() {
				t.Fatalf("seed %d: the sets did not survive encoding: %v", seed, err)
			}
			if decoded.UnmarshalText(text[:len(text)/8*4]) == nil {
				t.Fatalf("seed %d: half an encoding was accepted", seed)
			}
			merged.Merge(&parts[i], 1, math.MaxInt)
		}
		wantRows, wantGaps := measure(&whole)
		if rows, gaps := measure(&merged); !reflect.DeepEqual(rows, wantRows) || !reflect.DeepEqual(gaps, wantGaps) || merged.Pieces() != whole.Pieces() {
			t.Fatalf("seed %d: got %+v, want %+v", seed, rows, wantRows)
		}
	}
}

func TestMergeCountsWhatItLeavesOut(t *testing.T) {
	var from, into Sets
	for _, host := range []string{"a", "b", "c", "c"} {
		from.Series(host, "").Add(timed(noon, 1))
	}
	if leftOut := into.Merge(&from, 2, math.MaxInt); leftOut != 2 {
		t.Errorf("left out %d rows past the limit on hosts, want 2", leftOut)
	}
	if leftOut := into.Merge(&from, 10, 1); leftOut != 4 {
		t.Errorf("left out %d rows past the limit on containers, want 4", leftOut)
	}
}

func TestTooManyRuns(t *testing.T) {
	var sets Sets
	series := sets.Series("h", "")
	for minute := range int64(maxRuns + 1) {
		for number := range uint64(3) {
			series.Add(timed(noon+60*minute, number))
		}
		if runs := minute + 1; runs >= maxRuns {
			if rows, _ := measure(&sets); rows[0].TooManyRuns != (runs > maxRuns) {
				t.Errorf("with %d runs: %+v", runs, rows[0])
			}
		}
	}
}

func TestWildNumbersMergeInOrder(t *testing.T) {
	var all numbers
	random := rand.New(rand.NewPCG(1, 1))
	for range 5 {
		var some numbers
		for range 200 {
			some.add(random.Uint64())
		}
		all.union(&some)
		all.union(&some)
	}
	var previous uint64
	for first := range all.ranges() {
		if first <= previous {
			t.Fatalf("%d follows %d", first, previous)
		}
		previous = first
	}
	if all.count() != 1000 {
		t.Errorf("got %d numbers", all.count())
	}
}
