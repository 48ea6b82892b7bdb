package e2e

import (
	"slices"
	"testing"

	"github.com/hourgate/hourgate/event"
)

// fleetStops sends nine hosts' records until five minutes into h0+1, and expects that hour to fail.
func (r *rig) fleetStops() fleet {
	r.readiness = "{idle_after: 1s, revise_after: 1s, max_wait: 2s}"
	hosts := make(fleet, 9)
	r.send(hosts.records(at(h0, 0), at(h0+1, 5))...)
	r.start()
	r.expectCheck(r.good(h0, 3240), "outage", event.Pass, "")
	m := r.verdict(h0+1, 1)
	equal(r, "records", m.Stats.CountActual, 270)
	r.fails(m, "outage", "")
	if share := checkOf(m, "outage").Value; share < 91 || share > 93 {
		r.Fatalf("55 minutes of silence are given as %v%% of the hour", share)
	}
	return hosts
}

func TestAnOutageFailsItsHourUntilTheRecordsCome(t *testing.T) { outageHeals(newRig(t, 2)) }

func outageHeals(r *rig) {
	hosts := r.fleetStops()
	r.says(1, "outage failed", "status", "text", (h0 + 1).String())
	r.send(hosts.records(at(h0+1, 5), at(h0+2, 2))...)
	r.expectCheck(r.endsGood(h0+1, 3240), "outage", event.Pass, "")
}

func TestAnOutageHealsWhenTheNumbersShowThatNothingWasLost(t *testing.T) {
	r := newRig(t, 1)
	hosts := r.fleetStops()
	r.send(hosts.records(at(h0+2, 10), at(h0+2, 20))...)
	r.expectCheck(r.endsGood(h0+1, 270), "outage", event.Pass, "")
}

func TestAnOutageThatEndsInRestartsStaysBadUntilItIsAccepted(t *testing.T) {
	r := newRig(t, 1)
	before, after := make(fleet, 9).records(at(h0, 0), at(h0+1, 5)), make(fleet, 9).records(at(h0+1, 45), at(h0+2, 2))
	r.send(slices.Concat(before, after)...)
	r.start()
	r.fails(r.verdict(h0+1, 1), "outage", "")
	equal(t, "verdict after accept", r.rule("accept", h0+1).Verdict(), event.Good)
}
