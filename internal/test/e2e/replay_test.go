package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"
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

func TestAWrongDateInAReplayHidesNoBadHourAndMakesNone(t *testing.T) {
	r := newRig(t, 1)
	first, stray := h0-1000, h0
	values := slices.Delete(make(fleet, 1).records(at(first, 0), at(first+2, 12)), 100, 130)
	values[len(values)-1] = redated(values[len(values)-1], at(stray, 3))
	r.says(1, "partition-bad", "replay", "--out", r.root, r.fileOf(values))
	r.fails(r.verdict(stray, 1), "coverage", "the input ends with hour "+(first+2).String())
	r.good(first+2, 71)
	list, _ := r.cli("status", "--bad")
	mentions(t, list, first.String(), stray.String())
}

func TestReplayWarnsWhenTheOrderOfItsFilesMatters(t *testing.T) {
	r, hosts := newRig(t, 1), make(fleet, 1)
	older, newer := hosts.records(at(h0, 0), at(h0, 60)), hosts.records(at(h0, 60), at(h0, 120))
	older[0] = redated(older[0], time.Unix(0, 0))
	olderFile, newerFile := r.fileOf(older), r.fileOf(newer)
	out, _ := r.cli("replay", "--out", t.TempDir(), newerFile, olderFile)
	mentions(t, out, "the first records of "+olderFile+" have no usable time")
	out, _ = r.cli("replay", "--out", t.TempDir(), olderFile, newerFile)
	equal(t, "a warning in: "+out, strings.Contains(out, "oldest first"), false)
}
