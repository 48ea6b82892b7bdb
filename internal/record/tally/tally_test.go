package tally

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/record/traffic"
)

// The steady state is known hosts in a known minute. Sets do grow, by doubling, as numbers arrive.
func TestAddAllocatesNothingInTheSteadyState(t *testing.T) {
	generator, err := traffic.New(traffic.Plan{Start: at("14:10:00"), Duration: 10 * time.Second, Hosts: 20, Rate: maxPending / 10})
	if err != nil {
		t.Fatal(err)
	}
	var values [][]byte
	for r := range generator.Records() {
		values = append(values, bytes.Clone(r.Value))
	}
	p := newPartition(t, "14:11:00")
	// One run after a first to warm up, so that no rounding hides an allocation.
	allocations := testing.AllocsPerRun(1, func() {
		for i, value := range values {
			p.Add(value, int64(i), p.now, p.now)
		}
	})
	if s := p.Commit(p.now).Segments; allocations != 0 || len(s) != 1 || s[0].Sets == nil || s[0].File.Records != 2*maxPending {
		t.Errorf("%v allocations, for segments %+v", allocations, s)
	}
}

// settled has the time 14:30:00, which one more host cannot move, and nothing to commit.
func settled(t *testing.T, changes ...func(*config.Source)) *partition {
	p := newPartition(t, "17:50:00", changes...)
	p.log(at("14:30:00"), "a", "b", "c", "a", "b", "c")
	p.Commit(p.now)
	return p
}

func TestARecordLandsByItsTimeOrElseByItsNeighbours(t *testing.T) {
	for _, c := range []struct {
		dt, sent, lands string
		unusable        int64
	}{
		{`"2026-03-01T12:59:59Z"`, "14:30:00", "12", 0},
		{`"2026-03-01T13:00:00"`, "14:30:00", "13", 0},
		{`"2026-03-01T13:10:00+02:00"`, "14:30:00", "11", 0},
		{`"2026-03-01 12:59:59.999"`, "14:30:00", "12", 0},
		{`"[01/Mar/2026:12:00:00 -0100]"`, "14:30:00", "13", 0},
		{fmt.Sprint(at("12:30:00").Unix()), "14:30:00", "12", 0},
		{fmt.Sprint(at("12:30:00").UnixMilli()), "14:30:00", "12", 0},
		{`"2026-03-01T18:00:00Z"`, "14:30:00", "18", 0}, // Ten minutes ahead.
		{`"2026-03-01T18:00:01Z"`, "14:30:00", "14", 1},
		{``, "15:10:00", "15", 1},
		{`"yesterday"`, "15:10:00", "15", 1},
		{`"-"`, "15:30:00", "15", 1},
		{`"-"`, "15:30:01", "14", 1},
		{`"-"`, "13:30:00", "13", 1},
		{`"-"`, "13:29:59", "14", 1},
	} {
		t.Run(c.dt+" sent "+c.sent, func(t *testing.T) {
			p, value := settled(t), `{"hostname":"x","sequence":7}`
			if c.dt != "" {
				value = `{"hostname":"x","sequence":7,"dt":` + c.dt + `}`
			}
			place := p.send(value, at(c.sent))
			s := p.Commit(p.now).Segments[place.Slot]
			if place.Quarantine != nil || s.Hour != hour.Of(at(c.lands+":00:00")) {
				t.Fatalf("got %+v in %s, want hour %s", place, s.Hour, c.lands)
			}
			if row := onlyRow(t, s.Sets, s.Hour, "x"); row.CountUnusable != c.unusable {
				t.Errorf("got %+v", row)
			}
		})
	}
}

func TestTheNumberOfARecordWithNoTimeCountsAsSeen(t *testing.T) {
	p, when := settled(t), at("14:30:00")
	p.send(record("x", 0, when), when)
	p.send(`{"hostname":"x","sequence":1,"dt":"-"}`, when)
	p.send(record("x", 3, when), when)
	s := p.Commit(p.now).Segments[0]
	if row := onlyRow(t, s.Sets, s.Hour, "x"); row.CountMissing != 1 {
		t.Errorf("only number 2 is missing, got %+v", row)
	}
}

func TestOddRecordsLand(t *testing.T) {
	for members, want := range map[string]struct {
		number                uint64
		unusable, badRequests int64
		lineBreaks            bool
	}{
		`"sequence":18446744073709551615`:       {number: math.MaxUint64},
		`"sequence":"9007199254740993"`:         {number: 1<<53 + 1},
		`"sequence":1.5`:                        {unusable: 1},
		`"sequence":0,"http_method":"<BADREQ>"`: {unusable: 1, badRequests: 1},
		`"sequence":5,"http_method":"<BADREQ>"`: {number: 5, badRequests: 1},
		"\"sequence\":5,\"uri\":\"\xff\"":       {number: 5},
		"\r\n\"sequence\":5\n":                  {number: 5, lineBreaks: true},
		`"sequence":5,"uri":"a\nb"`:             {number: 5},
	} {
		p := settled(t)
		place := p.send(`{"hostname":"x","dt":"2026-03-01T14:30:00Z",`+members+`}`, p.now)
		s := p.Commit(p.now).Segments[0]
		row := onlyRow(t, s.Sets, s.Hour, "x")
		if place != (Place{LineBreaks: want.lineBreaks}) || row.SequenceMax != want.number || row.CountUnusable != want.unusable || row.CountBadRequests != want.badRequests {
			t.Errorf("%q: got %+v, %+v; want %+v", members, place, row, want)
		}
	}
}

func TestWhatIsNoRecordIsQuarantinedInThePartitionsHour(t *testing.T) {
	good := record("x", 1, at("15:10:00"))
	for value, reason := range map[string]string{
		"": "empty or null", "null": "empty or null",
		"GET / 200": "not a JSON object", "[" + good + "]": "not a JSON object",
		good[:len(good)-1]: "invalid JSON", good + good: "invalid JSON",
		good + strings.Repeat(" ", 201-len(good)): "limits.record_size, 200 bytes",
	} {
		p := settled(t, func(s *config.Source) { s.Limits.RecordSize = 200 })
		place := p.send(value, at("15:10:00"))
		if place.Quarantine == nil || !strings.Contains(place.Quarantine.Error(), reason) {
			t.Errorf("%q: got %v, want %q", value, place.Quarantine, reason)
		}
		if s := p.Commit(p.now).Segments[place.Slot]; s.Hour != hour.Of(at("14:00:00")) || s.Sets != nil || s.Malformed != 1 || s.File.Records != 1 {
			t.Errorf("%q: got %+v", value, s)
		}
	}
}

func TestAMessageBeforeThePartitionHasATime(t *testing.T) {
	for name, c := range map[string]struct {
		assumed    int64
		sent, want time.Time
	}{
		"takes the assumed time":     {at("09:30:00").Unix(), at("12:00:00"), at("09:30:00")},
		"else its Kafka timestamp":   {0, at("12:00:00"), at("12:00:00")},
		"unless there is none":       {0, time.UnixMilli(-1), at("17:00:00")},
		"or it is ahead of the wall": {0, at("23:00:00"), at("17:00:00")},
	} {
		for _, value := range []string{`{"dt":"-"}`, "junk"} {
			p := newPartition(t, "17:00:00")
			p.Assume(c.assumed)
			p.send(value, c.sent)
			if commit := p.Commit(p.now); commit.Segments[0].Hour != hour.Of(c.want) || commit.Time != 0 {
				t.Errorf("%s: %s is in %s, and the time is %d", name, value, commit.Segments[0].Hour, commit.Time)
			}
		}
	}
}

func TestAlternatingHoursKeepOneSegmentEach(t *testing.T) {
	p := newPartition(t, "15:00:10")
	for range 2 { // A commit starts the slots afresh.
		first := int64(p.offset)
		for range 3 {
			before, junk, after := p.log(at("14:59:59"), "a"), p.send("junk", p.now), p.log(at("15:00:00"), "a")
			if before.Slot != 0 || junk.Slot != 1 || after.Slot != 2 {
				t.Fatalf("got %+v, %+v and %+v", before, junk, after)
			}
		}
		for slot, s := range p.Commit(p.now).Segments {
			if o := s.File.Offsets; s.File.Records != 3 || o.First != first+int64(slot) || o.Last != o.First+6 {
				t.Errorf("slot %d: got %+v", slot, s.File)
			}
			if slot != 1 && onlyRow(t, s.Sets, s.Hour, "a").CountActual != 3 {
				t.Errorf("slot %d: got %+v", slot, rows(s.Sets, s.Hour, "a"))
			}
		}
	}
}

func TestProcessesAreCountedApart(t *testing.T) {
	p := settled(t)
	for _, process := range []string{`1`, `"2"`, `"1"`} {
		p.send(`{"hostname":"x","sequence":0,"dt":"2026-03-01T14:30:00Z","server_pid":`+process+`}`, p.now)
	}
	s := p.Commit(p.now).Segments[0]
	if got := rows(s.Sets, s.Hour, "x"); len(got) != 2 || got[0].Process != "1" || got[0].CountActual != 2 || got[1].CountActual != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestTooManySegmentsForceACommit(t *testing.T) {
	p := settled(t, func(s *config.Source) { s.Readiness.ReopenWindow = 2 * maxSegments * time.Hour })
	for i := range maxSegments {
		if p.Full() {
			t.Fatalf("full at %d segments", i)
		}
		p.log(at("14:30:00").Add(-time.Duration(i)*time.Hour), "x")
	}
	if !p.Full() || len(p.Commit(p.now).Segments) != maxSegments || p.Full() {
		t.Error("want full until the commit")
	}
}

func TestScatteredNumbersForceACommit(t *testing.T) {
	p := settled(t)
	for i := 0; !p.Full() && i < 2*maxContainers; i++ {
		p.send(record("x", i<<16, at("14:30:00")), p.now)
	}
	if got := p.Commit(p.now).Segments[0].Sets.Pieces(); got != maxContainers || p.Full() {
		t.Errorf("committed %d containers, want %d; full afterwards: %t", got, maxContainers, p.Full())
	}
}

func TestWildDatesMakeFewFiles(t *testing.T) {
	p := settled(t)
	for years := 1; years <= 20; years++ {
		place := p.log(at("14:30:00").AddDate(-years, 0, 0), "x")
		if errors.Is(place.Quarantine, errStale) != (years > maxStaleSegments) {
			t.Errorf("%d years back: got %+v", years, place)
		}
	}
	if place := p.log(at("14:30:00").AddDate(0, 0, -7), "x"); place.Quarantine != nil {
		t.Errorf("at the edge of reopen_window: %v", place.Quarantine)
	}
	s := p.Commit(p.now).Segments[maxStaleSegments]
	if s.Hour != hour.Of(at("14:00:00")) || s.Sets != nil || s.File.Records != 20-maxStaleSegments || s.Malformed != 0 {
		t.Errorf("the quarantine file is %+v", s)
	}
}

func TestAWholeInputHasNoStaleHour(t *testing.T) {
	p := settled(t)
	p.Tally = New(p.source, at("14:30:00").Unix(), true)
	p.log(at("14:30:00"), "a", "b", "c")
	for years := 1; years <= 20; years++ {
		if place := p.log(at("14:30:00").AddDate(-years, 0, 0), "x"); place.Quarantine != nil {
			t.Errorf("%d years back: %v", years, place.Quarantine)
		}
	}
}

func TestNamesAreBoundedValidAndDistinct(t *testing.T) {
	p, long := settled(t), strings.Repeat("n", 1000)
	for _, name := range []string{long + "1", long + "2", long + "1", "bad\xff"} {
		p.send(`{"hostname":"`+name+`"}`, p.now)
	}
	hosts := 0
	for name := range p.Commit(p.now).Segments[0].Sets.Hosts() {
		if hosts++; len(name) > maxName || !utf8.ValidString(name) {
			t.Errorf("got the name %q", name)
		}
	}
	if hosts != 3 {
		t.Errorf("got %d hosts, want 3", hosts)
	}
}
