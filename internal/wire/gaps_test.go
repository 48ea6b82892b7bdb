package wire

import (
	"testing"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/stats"
)

func TestAGapsMinutesAddUpToItsShareOfTheHour(t *testing.T) {
	const h = hour.Hour(500_000)
	for _, seconds := range [][2]int64{{0, 0}, {59, 60}, {-700, 130}, {3590, 9000}, {-90, 4000}, {3599, 3599}} {
		gap := stats.Gap{Host: "a", First: 10, Last: 1009, From: h.Start() + seconds[0], To: h.Start() + seconds[1]}
		share, sum := gap.Between(h.Start(), h.End()), int64(0)
		for _, n := range (&Gaps{Gaps: []Gap{NewGap(gap, share)}}).ByMinute(h)["a"] {
			sum += n
		}
		if sum != share || share == 0 {
			t.Errorf("seconds %v: the minutes have %d, and the hour %d", seconds, sum, share)
		}
	}
}

func TestTheHostsThatMissTheMostAreKept(t *testing.T) {
	loss := LossByMinute{"a": {1, 1}, "b": {3}, "c": {59: 1}}
	if loss.Keep(2); len(loss) != 2 || loss["c"] != nil {
		t.Errorf("kept %v, want a and b", loss)
	}
}
