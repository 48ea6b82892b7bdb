package tally

import (
	"fmt"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
)

func TestTimeIsTheLowerMedianOfEachHostsLastRecord(t *testing.T) {
	p := newPartition(t, "17:00:00")
	p.log(at("14:10:00"), "a", "a")
	p.expectTime("14:10:00")
	p.log(at("14:20:00"), "b", "b")
	p.expectTime("14:10:00")
	p.log(at("16:00:00"), "c", "c", "c", "c") // A busy host has one vote.
	p.expectTime("14:20:00")
	p.log(at("14:15:00"), "b") // Its last record, not its latest.
	p.expectTime("14:15:00")
}

func TestOneRecordMovesTheTimeOneStepAtMost(t *testing.T) {
	p := newPartition(t, "19:00:00")
	p.log(at("14:30:00"), "a", "a")
	p.log(at("17:30:00"), "a")
	p.expectTime("14:31:30")
	p.log(at("17:30:10"), "a")
	p.expectTime("17:30:10")
}

func TestALiveRecordIsBelievedAfterAnyPause(t *testing.T) {
	p := newPartition(t, "14:30:00")
	p.log(p.now, "a", "a")
	p.wait(40 * time.Minute)
	p.log(p.now, "a")
	p.expectTime("15:10:00")
}

func TestATimeBefore1990IsNoTime(t *testing.T) {
	for _, dt := range []string{"0001-01-01T00:00:00Z", "1970-01-01T00:00:07Z", "1989-12-31T23:59:59Z"} {
		p := settled(t)
		place := p.send(`{"hostname":"a","sequence":7,"dt":"`+dt+`"}`, time.Unix(7, 0))
		s := p.Commit(p.now).Segments[place.Slot]
		if row := onlyRow(t, s.Sets, s.Hour, "a"); s.Hour != hour.Of(at("14:00:00")) || row.CountIncomplete != 1 {
			t.Errorf("%s landed in %s as %+v", dt, s.Hour, row)
		}
		p.expectTime("14:30:00")
	}
}

func TestTimeIsCappedAtTheWallClock(t *testing.T) {
	p := newPartition(t, "14:55:00")
	p.log(at("15:04:00"), "a", "b")
	p.expectTime("14:55:00")
}

func TestMessagesWithNoUsableTimeMoveNoTime(t *testing.T) {
	p := newPartition(t, "17:00:00")
	p.log(at("14:10:00"), "a")
	p.log(at("23:00:00"), "a", "b", "c")
	p.send(`{"hostname":"d","dt":"-"}`, at("14:50:00"))
	p.send("junk", at("14:50:00"))
	p.expectTime("14:10:00")
}

func TestAVoteExpiresAsTheLogMovesOnAndNotByTheWallClock(t *testing.T) {
	p := newPartition(t, "17:00:00")
	p.log(at("14:10:00"), "a", "b", "c", "a", "b", "c")
	p.wait(time.Hour)
	for range 2 * recordsToExpire {
		p.log(at("14:10:30"), "c")
	}
	p.expectTime("14:10:00")
	p.log(at("14:10:50"), "c")
	p.log(at("14:11:10"), "c")
	p.expectTime("14:11:10")
}

func TestLeadIsTheLaterOfTwoHosts(t *testing.T) {
	p := newPartition(t, "17:00:00")
	p.log(at("02:00:00"), "slow", "slow")
	p.log(at("14:10:00"), "a", "a")
	if r := p.Report(p.now); r.Time != at("02:00:00").Unix() || r.Lead != at("14:10:00").Unix() {
		t.Errorf("got %+v", r.Progress)
	}
}

func TestTimeOutlivesACommitAndARestart(t *testing.T) {
	p := newPartition(t, "17:00:00")
	p.log(at("14:10:00"), "a", "b")
	p.Commit(p.now)
	p.log(at("16:00:00"), "c")
	p.Tally = New(p.source, p.Commit(p.now).Time, false)
	p.expectTime("14:10:00")
}

func TestHostsPastTheLimitLandButMoveNoTime(t *testing.T) {
	p := newPartition(t, "17:00:00", func(s *config.Source) { s.Limits.Hosts = 2 })
	p.log(at("14:10:00"), "a", "b", "a", "b")
	p.log(at("14:50:00"), "c", "d", "e", "e")
	p.expectTime("14:10:00")
	s := p.Commit(p.now).Segments[0]
	if row := onlyRow(t, s.Sets, s.Hour, "e"); row.CountActual != 2 || len(p.hosts.byName) != 2 {
		t.Errorf("got %+v, with %d hosts remembered", row, len(p.hosts.byName))
	}
}

func (p *partition) flood(when time.Time, names int) {
	for range names {
		p.log(when, fmt.Sprint("junk-", p.offset))
	}
}

func TestMadeUpNamesAreNeverTheMedian(t *testing.T) {
	for names, hosts := range map[int][]string{20: {"a", "b", "c"}, 500: {"a"}} {
		p := newPartition(t, "17:00:00")
		p.log(at("14:10:00"), append(hosts, hosts...)...)
		p.flood(at("16:50:00"), names)
		p.expectTime("14:10:00")
	}
}

func TestAHostThatStartsDuringAFloodGetsItsVote(t *testing.T) {
	p := newPartition(t, "17:00:00", func(s *config.Source) { s.Limits.Hosts = 200 })
	p.flood(at("01:00:00"), 200)
	for range 20 {
		p.log(at("14:10:00"), "a", "b", "c")
		p.flood(at("01:00:00"), 50)
		if n := len(p.hosts.byName); n > 200 {
			t.Fatalf("%d hosts are remembered", n)
		}
	}
	p.expectTime("14:10:00")
}

func TestAFloodLeavesRoomInThePreview(t *testing.T) {
	p := newPartition(t, "17:00:00")
	p.log(at("14:59:00"), "a")
	p.Report(p.now)
	p.flood(at("15:00:10"), 3*maxPreviewed)
	p.log(at("15:00:40"), "a")
	preview := p.Report(p.now).Preview[hour.Of(at("15:00:00"))]
	if preview.Rows() != maxPreviewed+1 || preview.RowsOf("a") != 1 {
		t.Errorf("the preview has %d rows, %d of the real host", preview.Rows(), preview.RowsOf("a"))
	}
}

func TestFirstTimeIgnoresAWildRecordAndLaterOnes(t *testing.T) {
	p := newPartition(t, "17:00:00")
	p.log(at("01:00:00"), "a")
	for range sampleSize {
		p.log(at("14:10:00"), "a")
	}
	for range 3 * sampleSize {
		p.log(at("16:00:00"), "a")
	}
	if got := p.Commit(p.now).FirstTime; got != at("14:10:00").Unix() {
		t.Errorf("got %s", time.Unix(got, 0).UTC())
	}
}

func TestTimeOfCountsNothing(t *testing.T) {
	p := newPartition(t, "17:00:00")
	for value, want := range map[string]int64{
		record("a", 0, at("14:10:00")): at("14:10:00").Unix(), record("a", 0, at("23:00:00")): 0, "{}": 0, "junk": 0,
	} {
		if got := p.TimeOf([]byte(value), p.now); got != want || !p.Empty() || p.Time(p.now) != 0 {
			t.Errorf("%s: got %d, want %d and no change", value, got, want)
		}
	}
}

func TestHostsThatStoppedMakeRoomForOthers(t *testing.T) {
	p := newPartition(t, "17:00:00", func(s *config.Source) { s.Limits.Hosts = 2 })
	p.log(at("14:00:00"), "a", "b", "a", "b")
	for when := at("14:00:00"); !when.After(at("14:30:00")); when = when.Add(10 * time.Second) {
		p.log(when, "c", "d")
		p.Time(p.now)
	}
	p.expectTime("14:30:00")
}

func TestAClockThatFallsBackLeavesTheStartAndTheFurthestTime(t *testing.T) {
	p := newPartition(t, "17:00:00")
	p.log(at("14:10:00"), "a", "a", "a")
	p.log(at("15:10:00"), "a", "a")
	p.log(at("01:00:00"), "a", "a")
	if c := p.Commit(p.now); c.Earliest != at("14:10:00").Unix() || c.Furthest != at("15:10:00").Unix() || c.Time != at("01:00:00").Unix() {
		t.Errorf("got %+v", c.Progress)
	}
}
