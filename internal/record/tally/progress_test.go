package tally

import (
	"maps"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/hour"
)

var two, three = hour.Of(at("14:00:00")), hour.Of(at("15:00:00"))

func TestDueOnSize(t *testing.T) {
	p := newPartition(t, "14:10:00")
	size := int64(p.source.Commit.Size)
	if p.Due(size, p.now) {
		t.Error("due with no message")
	}
	p.log(p.now, "a")
	if p.Due(size-1, p.now) || !p.Due(size, p.now) {
		t.Error("want due from commit.size exactly")
	}
}

func TestDueOnTheAgeOfTheOldestMessage(t *testing.T) {
	p := newPartition(t, "14:10:00")
	for range 2 {
		p.log(p.now, "a")
		p.wait(p.source.Commit.Age - time.Second)
		p.expectDue(false, "idle, in an hour that has not ended")
		p.send("junk", p.now)
		p.wait(time.Second)
		p.expectDue(true, "at commit.age")
		p.Commit(p.now)
		p.expectDue(false, "after the commit")
	}
}

func TestDueOnceWhenThePartitionPassesTheGrace(t *testing.T) {
	p := newPartition(t, "17:00:00")
	p.log(at("14:59:59"), "a", "b", "c")
	p.log(at("15:00:29"), "a", "b", "c")
	p.expectDue(false, "within the grace")
	p.log(at("15:00:30"), "a")
	p.expectDue(false, "one host of three past the grace")
	p.log(at("15:00:30"), "b")
	p.expectDue(true, "most hosts past the grace")
	p.Commit(p.now)
	p.log(at("14:59:59"), "c")
	p.expectDue(false, "a straggler")
}

func TestDueWhenASegmentOfAnEndedHourIsIdle(t *testing.T) {
	p := newPartition(t, "15:10:00")
	p.log(p.now, "a", "b")
	p.Commit(p.now)
	for range 2 {
		p.log(at("14:30:00"), "c")
		p.wait(p.source.Readiness.IdleAfter - time.Second)
		p.log(p.now, "a", "b")
		p.expectDue(false, "just short of idle_after")
	}
	p.wait(time.Second)
	p.expectDue(true, "at idle_after, though another hour is busy")
}

func TestAWholeInputWaitsForNoHour(t *testing.T) {
	p := newPartition(t, "17:00:00")
	p.Tally = New(p.source, 0, true)
	p.log(at("14:59:59"), "a")
	p.log(at("15:30:00"), "a")
	p.wait(p.source.Readiness.IdleAfter)
	p.expectDue(false, "past the grace and idle")
	if p.Urgent() || p.Report(p.now).Preview != nil {
		t.Error("it has a preview")
	}
	p.wait(p.source.Commit.Age)
	p.expectDue(true, "at commit.age")
}

func TestReportCountsEveryUncommittedMessage(t *testing.T) {
	p := newPartition(t, "17:00:00")
	p.log(at("14:59:59"), "a", "b", "c")
	p.send("junk", p.now)
	p.log(at("15:00:00"), "a")
	for range 2 {
		if r := p.Report(p.now); !maps.Equal(r.Uncommitted, map[hour.Hour]int64{two: 4, three: 1}) || r.Time != at("14:59:59").Unix() {
			t.Errorf("got %+v", r)
		}
	}
	p.Commit(p.now)
	if r := p.Report(p.now); len(r.Uncommitted) != 0 || r.Preview != nil || p.Urgent() {
		t.Errorf("after the commit: got %+v, urgent %t", r, p.Urgent())
	}
}

func TestPreviewHoldsAHostsRecordsUpToItsFirstPastTheGrace(t *testing.T) {
	p := newPartition(t, "17:00:00")
	expect := func(host string, first, last uint64, urgent bool) {
		t.Helper()
		if p.Urgent() != urgent {
			t.Errorf("Urgent is %t", !urgent)
		}
		row := onlyRow(t, p.Report(p.now).Preview[three], three, host)
		if row.SequenceMin != first || row.SequenceMax != last || row.CountActual != int64(last-first+1) {
			t.Errorf("got %+v, want numbers %d to %d", row, first, last)
		}
	}
	p.log(at("15:00:00"), "a")
	p.log(at("15:00:29"), "a")
	expect("a", 0, 1, false)

	p.log(at("15:00:29"), "a")
	p.log(at("15:00:30"), "a", "a")
	expect("a", 2, 3, true)

	p.log(at("14:59:59"), "a") // A straggler does not start it again.
	p.log(at("15:00:31"), "a")
	if p.Urgent() || p.Report(p.now).Preview != nil {
		t.Error("the preview goes on past the grace")
	}

	p.log(at("15:20:00"), "b", "b")
	expect("b", 7, 7, true)

	s := p.Commit(p.now).Segments[0]
	if row := onlyRow(t, s.Sets, three, "a"); row.CountActual != 6 {
		t.Errorf("the commit must hold the previewed records too, got %+v", row)
	}
}
