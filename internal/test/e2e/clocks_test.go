package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

var recordTime = regexp.MustCompile(`"dt":"[^"]*"`)

func redated(value string, to time.Time) string {
	return recordTime.ReplaceAllLiteralString(value, fmt.Sprintf(`"dt":%q`, to.UTC().Format(time.RFC3339)))
}

func TestOneRecordFarAheadClosesNoHour(t *testing.T) { oneRecordFarAhead(newRig(t, 1)) }

func oneRecordFarAhead(r *rig) {
	values := make(fleet, 1).records(at(h0, 0), at(h0+3, 2))
	values[180] = redated(values[180], at(h0+3, 30))
	r.send(values[:181]...)
	r.start()
	r.statusWhen("the partition is committed and quiet", func(s *wire.Status) bool {
		return len(s.Partitions) == 1 && s.Partitions[0].Committed == 181 && s.Partitions[0].Quiet
	})

	r.send(values[181:]...)
	if m := r.verdict(h0, 1); m.Stats.CountActual < 359 {
		r.Errorf("%s closed with %d of its records, as %s and %s", h0, m.Stats.CountActual, m.Basis, m.Verdict())
	}
	r.good(h0+1, 360)
	r.good(h0+2, 360)
}

// The wrong dates are ahead of the wall clock, so they are not believed. The numbers still show
// that 40 minutes of those records belong to the second hour.
func TestAnHourIsNotGoodWhileItsRecordsAreFiledInAnother(t *testing.T) {
	r := newRig(t, 1)
	hosts := make(fleet, 3)
	before, ahead := hosts.records(at(h0, 0), at(h0, 50)), hosts.records(at(h0, 50), at(h0, 100))
	for i := range ahead {
		ahead[i] = redated(ahead[i], time.Now().Add(15*time.Minute+time.Duration(i/3)*10*time.Second))
	}
	values := slices.Concat(before, ahead, hosts.records(at(h0, 100), at(h0, 180)))
	r.send(slices.Concat(values, hosts.records(at(h0, 180), at(h0, 182)))...)
	r.start()

	r.good(h0+2, 1080)
	for _, h := range []hour.Hour{h0, h0 + 1} {
		if m := r.verdict(h, 1); m.Verdict() == event.Good && m.Stats.CountActual != 1080 {
			t.Errorf("%s is good with %d records, and 1,080 belong in it", h, m.Stats.CountActual)
		}
	}
	r.landedOnce(values)
}

// zeroTimes returns an hour in which 324 of 1,080 records have the date that an unset clock gives.
func zeroTimes(hosts fleet) []string {
	values := hosts.records(at(h0, 0), at(h0, 60))
	for i := range values {
		if i%10 >= 3 && i%10 < 6 {
			values[i] = redated(values[i], []time.Time{{}, time.Unix(0, 0)}[i/10%2])
		}
	}
	return values
}

func (r *rig) countsZeroTimesAsIncomplete(values []string) {
	r.Helper()
	m := r.verdict(h0, 1)
	equal(r, "records, incomplete and missing", [3]int64{m.Stats.CountActual, m.Stats.CountIncomplete, m.Stats.CountMissing}, [3]int64{1080, 324, 0})
	r.fails(m, "incomplete", "324 records")
	r.landedOnce(values)
	ready, err := r.catalog.All()
	must(r, err)
	equal(r, "ready hours", len(ready), 1)
}

func TestRecordsDatedZeroLandWithTheirNeighbours(t *testing.T) {
	r := newRig(t, 1)
	hosts := make(fleet, 3)
	values := zeroTimes(hosts)
	r.send(slices.Concat(values, hosts.records(at(h0, 60), at(h0, 80)))...)
	r.start()
	r.countsZeroTimesAsIncomplete(values)
	r.says(0, "sound", "verify", "text", h0.String())
}

func TestReplayMakesNoHourForRecordsDatedZero(t *testing.T) {
	r := newRig(t, 1)
	values := zeroTimes(make(fleet, 3))
	r.says(1, h0.String(), "replay", "--out", r.root, r.fileOf(values))
	r.countsZeroTimesAsIncomplete(values)
}

func TestAnHourBeforeTheSourceBeganIsNeverGood(t *testing.T) {
	t.Parallel()
	const threeDays = 72
	stray := record(9, 0, at(h0-threeDays, 30).Format(time.RFC3339))
	for name, sentAfter := range map[string]int{"in the first hour": 30, "after the first hour": 70} {
		t.Run(name, func(t *testing.T) {
			r, hosts := newRig(t, 1), make(fleet, 3)
			r.extra = withRefine
			r.send(hosts.records(at(h0, 0), at(h0, sentAfter))...)
			r.start()
			r.hasCommitted(18 * sentAfter)
			if sentAfter > 60 {
				r.good(h0, 1080)
			}
			r.send(stray)
			r.send(hosts.records(at(h0, sentAfter), at(h0, 122))...)
			r.good(h0+1, 1080)
			testenv.Eventually(r, "the record is judged or in quarantine", func() bool {
				return r.flagged(h0-threeDays, "_CHECKED") || len(r.segments(r.names.QuarantineRoot())) > 0
			})
			if r.flagged(h0-threeDays, "_CHECKED") {
				r.fails(r.verdict(h0-threeDays, 1), "coverage", "")
			}
			equal(t, "loaded", r.refined(h0-threeDays), false)
		})
	}
}

// Each of three servers is replaced by one with a new name every 10 to 50 minutes.
func TestMalformedLinesInABacklogOfShortLivedHostsFailTheirOwnHour(t *testing.T) {
	r := newRig(t, 1)
	type pod struct {
		name     int
		sequence uint64
		ends     time.Time
	}
	var pods [3]pod
	var values []string
	names, damaged := 0, h0+4
	for now := at(h0, 0); now.Before(at(h0+6, 20)); now = now.Add(10 * time.Second) {
		for i := range pods {
			p := &pods[i]
			if !now.Before(p.ends) {
				names++
				*p = pod{name: names, ends: now.Add(time.Duration(10+names*17%41) * time.Minute)}
			}
			value := record(p.name, p.sequence, now.Format(time.RFC3339))
			p.sequence++
			values = append(values, value)
			if hour.Of(now) == damaged && now.Minute() >= 2 && len(values)%16 == 0 {
				values = append(values, value[:20])
			}
		}
	}
	r.send(values...)
	r.start()

	for h := h0; h < h0+6; h++ {
		if h == damaged {
			r.fails(r.verdict(h, 1), "incomplete", "malformed")
		} else {
			equal(t, "malformed in "+h.String(), r.good(h, 1080).Stats.CountMalformed, 0)
		}
	}
}
