package e2e

import (
	"slices"
	"strings"
	"testing"
)

// fileOf writes records as the input of a replay.
func (r *rig) fileOf(values []string) string {
	return writeIn(r.T, r.TempDir(), "records.jsonl", strings.Join(values, "\n"))
}

func TestReplayWarnsOfEveryRunOfEmptyHoursThatItLeavesOut(t *testing.T) {
	r, hosts := newRig(t, 1), make(fleet, 1)
	first, second := h0-300, h0-50 // Further apart than reopen_window, and then less.
	values := slices.Concat(hosts.records(at(first, 0), at(first, 60)), hosts.records(at(second, 0), at(second, 60)), hosts.records(at(h0, 0), at(h0, 60)))
	out, _ := r.cli("replay", "--out", r.root, r.fileOf(values))
	mentions(t, out, "the 249 hours between "+first.String()+" and "+second.String(), "the 47 hours between "+(second+1).String()+" and "+(h0-1).String())
}

func TestAReplaysFolderExpectsNoDaemon(t *testing.T) {
	r := newRig(t, 1)
	r.says(0, "partition-good", "replay", "--out", r.root, r.fileOf(make(fleet, 1).records(at(h0, 0), at(h0, 60))))
	out, code := r.cli("status", "--bad")
	equal(t, "exit of status --bad, which says: "+out, code, 0)
	r.says(2, "is the result of a replay", "reject", "text", h0.String(), "--reason", "a test")
}

func TestAReplaysBadHourIsOfferedNoCommandThatWouldBeRefused(t *testing.T) {
	r := newRig(t, 1)
	values := slices.Delete(make(fleet, 1).records(at(h0, 0), at(h0, 60)), 100, 130)
	r.says(1, "partition-bad", "replay", "--out", r.root, r.fileOf(values))
	list, _ := r.cli("status", "--bad")
	details, _ := r.cli("status", "text", h0.String())
	mentions(t, list, "hourgate status text "+h0.String())
	equal(t, "accept is offered in: "+list+details, strings.Contains(list+details, "hourgate accept"), false)
}
