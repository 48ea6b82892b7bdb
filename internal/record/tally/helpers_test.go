package tally

import (
	"fmt"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/stats"
)

// at reads a time of day, such as 14:30:00, on the day of the tests.
func at(clock string) time.Time {
	t, err := time.Parse(time.DateTime, "2026-03-01 "+clock)
	if err != nil {
		panic(err)
	}
	return t
}

func record(host string, sequence int, when time.Time) string {
	return fmt.Sprintf(`{"hostname":%q,"sequence":%d,"dt":%q}`, host, sequence, when.Format(time.RFC3339))
}

// partition feeds a Tally, with the default settings and a wall clock that the test moves.
type partition struct {
	*Tally
	t      *testing.T
	now    time.Time
	offset int
}

func newPartition(t *testing.T, now string, changes ...func(*config.Source)) *partition {
	source := config.DefaultSource("text", "topic")
	for _, change := range changes {
		change(&source)
	}
	return &partition{Tally: New(&source, 0, false), t: t, now: at(now)}
}

func (p *partition) send(value string, sent time.Time) Place {
	p.offset++
	return p.Add([]byte(value), int64(p.offset-1), sent, p.now)
}

// log sends a record from each host, numbered by its offset.
func (p *partition) log(when time.Time, hosts ...string) (last Place) {
	for _, host := range hosts {
		last = p.send(record(host, p.offset, when), when)
	}
	return last
}

func (p *partition) wait(d time.Duration) { p.now = p.now.Add(d) }

func (p *partition) expectTime(want string) {
	p.t.Helper()
	if got := p.Time(p.now); got != at(want).Unix() {
		p.t.Errorf("the partition's time is %s, want %s", time.Unix(got, 0).UTC(), want)
	}
}

func (p *partition) expectDue(want bool, when string) {
	p.t.Helper()
	if got := p.Due(0, p.now); got != want {
		p.t.Errorf("%s: Due is %t", when, got)
	}
}

func rows(sets *stats.Sets, in hour.Hour, host string) []stats.Row {
	return stats.Measure(host, in.Start(), sets, nil, func(stats.Gap) {})
}

func onlyRow(t *testing.T, sets *stats.Sets, in hour.Hour, host string) stats.Row {
	t.Helper()
	if sets == nil {
		t.Fatalf("%s has no statistics", in)
	}
	all := rows(sets, in, host)
	if len(all) != 1 {
		t.Fatalf("host %s has rows %+v in %s, want one", host, all, in)
	}
	return all[0]
}
