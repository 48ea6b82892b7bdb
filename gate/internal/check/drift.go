package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/arith"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/words"
)

// Baselines is count_unique of the same hour one week earlier, two weeks earlier and so on. It is 0
// for a week that is no baseline.
type Baselines [5]int64

// Change is the percentage against last week, or nil.
func (b Baselines) Change(count int64) *float64 {
	if b[0] == 0 {
		return nil
	}
	return new(arith.Percent(count-b[0], b[0]))
}

// drift compares an hour with last week and with the weeks before that, and takes the smaller change. An
// outage last week therefore does not make this week look like a spike, and a new level is accepted after a
// week.
func drift(c config.Drift, count int64, past Baselines) event.Check {
	earlier := slices.DeleteFunc(slices.Clone(past[1:]), func(n int64) bool { return n == 0 })
	result := event.Check{Name: "drift", Status: event.Skipped, Message: "no earlier week to compare with"}
	for _, base := range []struct {
		count int64
		name  string
	}{
		{past[0], "the same hour last week"},
		{median(earlier), "the median of " + words.Count(int64(len(earlier)), "week") + " before last"},
	} {
		change := arith.Percent(count-base.count, base.count)
		skipped := result.Status == event.Skipped
		switch {
		case base.count == 0:
		case base.count < int64(c.MinRecords):
			if skipped {
				result.Message = fmt.Sprintf("%s has only %s; min_records is %s", base.name, words.Count(base.count, "record"), words.Number(int64(c.MinRecords)))
			}
		case skipped || math.Abs(change) < math.Abs(result.Value):
			result = graded("drift", config.Threshold{Warn: c.Warn, Fail: c.Fail}, change,
				fmt.Sprintf("%s, %s %s (%s)", words.Count(count, "record"), compared(change), base.name, words.Number(base.count)))
		}
	}
	return result
}

func compared(change float64) string {
	switch {
	case change < 0:
		return words.Percent(-change) + " fewer than"
	case change > 0:
		return words.Percent(change) + " more than"
	}
	return "as many as"
}

func median(counts []int64) int64 {
	if len(counts) == 0 {
		return 0
	}
	slices.Sort(counts)
	return (counts[(len(counts)-1)/2] + counts[len(counts)/2]) / 2
}
