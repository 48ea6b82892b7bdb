package e2e

import (
	"slices"
	"testing"

	"github.com/hourgate/hourgate/event"
)

func TestCloseEndsTheWaitForTheOldestOpenHour(t *testing.T) { closeEndsTheWait(newRig(t, 1)) }

func closeEndsTheWait(r *rig) {
	hosts := make(fleet, 3)
	values := hosts.records(at(h0, 0), at(h0, 58))
	values = append(values, hosts[:2].records(at(h0, 58), at(h0, 60))...)
	next := hosts[:2].records(at(h0, 60), at(h0, 62))
	r.send(slices.Concat(values, next)...)
	r.start()
	r.hasCommitted(len(values) + len(next))
	r.statusSays(h0, "host cp2 was last seen")
	r.says(2, "--reason", "close", "text", h0.String())
	r.says(2, h0.String(), "close", "text", (h0 + 1).String(), "--reason", "out of turn")
	equal(r, "ready", r.flagged(h0, "_PARTITIONED"), false)

	m := r.rule("close", h0)
	equal(r, "basis", m.Basis, event.Deadline)
	equal(r, "who and why", m.Cause.By+": "+m.Cause.Reason, "ops: a test")
	r.good(h0, len(values))
	r.landedOnce(values)
	r.says(2, h0.String(), "close", "text", h0.String(), "--reason", "twice")
	equal(r, "events", announced(r.events(2)), "0/1/partition-ready 0/1/partition-good")
}

func TestAnHourClosedWithUnreadOffsetsIsBadUntilTheyAreRead(t *testing.T) {
	r := newRig(t, 2)
	r.sendTo(0, make(fleet, 3).records(at(h0, 0), at(h0, 80))...)
	r.sendTo(1, make(fleet, 1).recordsAs(10, at(h0, 0), at(h0, 80))...)
	failing := r.failFetches(1, 0)
	r.start()
	r.hasCommitted(1440)

	m := r.rule("close", h0)
	equal(t, "basis", m.Basis, event.Deadline)
	r.fails(m, "coverage", r.topic+"/1")

	failing.Store(false)
	r.endsGood(h0, 1440)
}
