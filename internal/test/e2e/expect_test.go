package e2e

import (
	"fmt"
	"strings"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

// statusWhen waits until the gate's status meets a condition.
func (r *rig) statusWhen(what string, cond func(*wire.Status) bool) (status *wire.Status) {
	r.Helper()
	testenv.Eventually(r, what, func() bool {
		status, _ = r.catalog.Status()
		return status != nil && cond(status)
	})
	return status
}

// takesCommands waits until a gate has written its status, without which no command is sent.
func (r *rig) takesCommands() {
	r.Helper()
	r.statusWhen("a gate is at work", func(*wire.Status) bool { return true })
}

// hasCommitted waits until the gate knows that a number of the topic's offsets are committed.
func (r *rig) hasCommitted(offsets int) {
	r.Helper()
	r.statusWhen(fmt.Sprintf("%d offsets of %s are committed", offsets, r.topic), func(s *wire.Status) bool {
		var committed int64
		for _, p := range s.Partitions {
			if p.Topic == r.topic {
				committed += p.Committed
			}
		}
		return committed == int64(offsets)
	})
}

// endsGood waits until an hour is good with a number of records, at whatever revision.
func (r *rig) endsGood(h hour.Hour, records int) (m *wire.Manifest) {
	r.Helper()
	testenv.Eventually(r, fmt.Sprintf("%s is good with %d records", h, records), func() bool {
		m, _ = r.catalog.Latest(h)
		return m != nil && m.Verdict() == event.Good && m.Stats.CountActual == int64(records) && r.flagged(h, "_GOOD")
	})
	return m
}

// fails expects a revision to be bad, because a check fails with a message.
func (r *rig) fails(m *wire.Manifest, check, message string) {
	r.Helper()
	r.expectCheck(m, check, event.Fail, message)
	equal(r, m.Hour.String()+": verdict", m.Verdict(), event.Bad)
	equal(r, m.Hour.String()+": _GOOD", r.flagged(m.Hour, "_GOOD"), false)
}

// rule runs accept, reject, recheck or close, and returns the revision that it made.
func (r *rig) rule(command string, h hour.Hour) *wire.Manifest {
	r.Helper()
	r.takesCommands()
	out, code := r.cli(command, "text", h.String(), "--reason", "a test", "--by", "ops")
	m, err := r.catalog.Latest(h)
	if code > 1 || err != nil || m == nil {
		r.Fatalf("%s %s: exit %d, %v:\n%s", command, h, code, err, out)
	}
	return r.verdict(h, m.Revision)
}

func (r *rig) noEventRepeats() {
	r.Helper()
	seen := map[string]bool{}
	for _, e := range r.events(1) {
		if seen[e.ID] {
			r.Errorf("event %s is repeated", e.ID)
		}
		seen[e.ID] = true
	}
}

func problems(s *wire.Status) string { return strings.Join(s.Problems, "\n") }
