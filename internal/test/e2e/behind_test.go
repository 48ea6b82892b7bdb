package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/event"
)

// impatient makes the gate stop waiting for a partition well before a pause between its records could make it
// count as quiet.
const impatient = "{idle_after: 10s, revise_after: 1s, max_wait: 2s}"

// startWithPartitionZeroAhead sends partition 0 three hosts' records until h0+2, and keeps it busy.
func (r *rig) startWithPartitionZeroAhead() {
	r.readiness = impatient
	hosts, now := make(fleet, 3), at(h0+2, 2)
	r.sendTo(0, hosts.records(at(h0, 0), now)...)
	r.trickle(0, func() []string {
		now = now.Add(time.Second)
		return hosts.records(now, now.Add(time.Second))
	})
	r.start()
}

func TestAPartitionWithoutTimesHoldsNoHour(t *testing.T) { partitionWithoutTimes(newRig(t, 2)) }

func partitionWithoutTimes(r *rig) {
	r.trickle(1, func() []string { return []string{`{"ping":1}`} })
	r.startWithPartitionZeroAhead()
	m := r.verdict(h0+1, 1)
	equal(r, "records", m.Stats.CountActual, 1080)
	if c := checkOf(m, "coverage"); !strings.Contains(c.Message, r.topic+"/1") {
		r.Errorf("coverage does not name the partition: %+v", c)
	}
}

func TestAPartitionWhoseOnlyClockIsResetHoldsNoHour(t *testing.T) {
	r := newRig(t, 2)
	host, now := make(fleet, 1), time.Unix(0, 0).UTC()
	r.sendTo(1, host.recordsAs(10, at(h0, 0), at(h0+1, 30))...)
	r.trickle(1, func() []string {
		now = now.Add(10 * time.Second)
		return host.recordsAs(10, now, now.Add(time.Second))
	})
	r.startWithPartitionZeroAhead()
	r.fails(r.verdict(h0+1, 1), "coverage", r.topic+"/1")
	equal(t, "verdict after accept", r.rule("accept", h0+1).Verdict(), event.Good)
}

func TestAPartitionWithOneSlowClockOfTwoHoldsNoHour(t *testing.T) {
	r := newRig(t, 2)
	right, slow, now := make(fleet, 1), make(fleet, 1), at(h0, 0)
	next := func(step time.Duration) []string {
		late := now
		if !now.Before(at(h0+1, 30)) {
			late = now.Add(-72 * time.Hour)
		}
		values := slices.Concat(right.recordsAs(10, now, now.Add(time.Second)), slow.recordsAs(11, late, late.Add(time.Second)))
		now = now.Add(step)
		return values
	}
	var values []string
	for now.Before(at(h0+2, 2)) {
		values = append(values, next(10*time.Second)...)
	}
	r.sendTo(1, values...)
	r.trickle(1, func() []string { return next(time.Second) })
	r.startWithPartitionZeroAhead()
	r.good(h0, 1800) // The partition had passed it before the clock fell back.
	m := r.verdict(h0+1, 1)
	equal(t, "records", m.Stats.CountActual, 1080+360+180)
	r.fails(m, "coverage", r.topic+"/1")
}

// Partition 1 is a mirror that is read to its end, and still delivers the middle of the hour.
func TestAnHourIsBadUntilAPartitionThatIsBehindCatchesUp(t *testing.T) {
	r := newRig(t, 2)
	hosts, now := make(fleet, 3), at(h0+1, 30)
	r.sendTo(1, hosts.recordsAs(10, at(h0, 0), now)...)
	stop := r.trickle(1, func() []string {
		now = now.Add(time.Second)
		return hosts.recordsAs(10, now, now.Add(time.Second))
	})
	r.startWithPartitionZeroAhead()
	r.good(h0, 2160)
	m := r.verdict(h0+1, 1)
	equal(t, "basis", m.Basis, event.Deadline)
	r.fails(m, "coverage", r.topic+"/1")
	r.says(1, "had not passed the hour", "status", "text", (h0 + 1).String())

	stop()
	r.sendTo(1, hosts.recordsAs(10, now, at(h0+2, 0))...)
	mirrored := 3 * int(hosts[0]-360) // Each host's first 360 records are of h0.
	r.sendTo(1, hosts.recordsAs(10, at(h0+2, 0), at(h0+2, 5))...)
	r.endsGood(h0+1, 1080+mirrored)
}
