package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/event"
)

// sendWithoutHostKey calls the host "server", which is not the key that the source looks for.
func (r *rig) sendWithoutHostKey(values []string) {
	for i := range values {
		values[i] = strings.Replace(values[i], `"hostname"`, `"server"`, 1)
	}
	r.send(values...)
}

func TestSeveralSendersWithoutTheHostKeyAreNeverGood(t *testing.T) {
	t.Parallel()
	for name, hosts := range map[string]fleet{"counters that overlap": {0, 0}, "counters far apart": {7_000_000, 3_000_000_000}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 1)
			before, during := hosts.records(at(h0, 0), at(h0, 15)), hosts[:1].records(at(h0, 15), at(h0, 45))
			hosts[1] += 180 // These are lost.
			r.sendWithoutHostKey(slices.Concat(before, during, hosts.records(at(h0, 45), at(h0, 80))))
			r.start()
			r.fails(r.verdict(h0, 1), "limits", "hostname")
		})
	}
}

func TestOneSenderWithoutTheHostKeyIsAWarning(t *testing.T) {
	r := newRig(t, 1)
	r.sendWithoutHostKey(make(fleet, 1).records(at(h0, 0), at(h0, 62)))
	r.start()
	r.expectCheck(r.good(h0, 360), "limits", event.Warn, "hostname")
}
