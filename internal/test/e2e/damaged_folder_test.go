package e2e

import (
	"path"
	"slices"
	"testing"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

// loadedHour is h0, good and refined, with 1,079 of its 1,080 records. The next hour has 20 minutes.
type loadedHour struct {
	*rig
	daemon *instance
	hosts  fleet
	first  *wire.Manifest
	landed []string
	late   string // The record that has not been sent.
}

func (r *rig) loadedHour() *loadedHour {
	r.Helper()
	r.extra = withRefine
	l := &loadedHour{rig: r, hosts: make(fleet, 3)}
	late, rest := everyNth(1080, l.hosts.records(at(h0, 0), at(h0, 60)))
	l.late, l.landed = late[0], rest
	r.send(slices.Concat(rest, l.hosts.records(at(h0, 60), at(h0, 80)))...)
	l.daemon = r.start()
	l.first = r.verdict(h0, 1)
	equal(r, "rows before the damage", r.refinedRows(h0, 1), 1079)
	r.events(3)
	return l
}

// nextHourIsGood shows that the source goes on.
func (l *loadedHour) nextHourIsGood() {
	l.Helper()
	l.send(l.hosts.records(at(h0, 80), at(h0, 122))...)
	l.good(h0+1, 1080)
}

// takeAway deletes a file, and returns what it held.
func (r *rig) takeAway(name string) []byte {
	r.Helper()
	data, err := store.ReadFile(r.store, name)
	must(r, err)
	must(r, r.store.RemoveAll(name))
	return data
}

func (r *rig) overwrite(name string, data []byte) {
	r.Helper()
	must(r, r.store.RemoveAll(name))
	must(r, r.store.MkdirAll(path.Dir(name)))
	must(r, store.WriteFile(r.store, name, data))
}

func TestADeletedSegmentFailsARecheckUntilItIsPutBack(t *testing.T) { segmentPutBack(newRig(t, 2)) }

func segmentPutBack(r *rig) {
	name := r.loadedHour().first.Files[0].Name
	data := r.takeAway(name)
	r.says(1, path.Base(name), "verify", "text", h0.String())
	r.fails(r.rule("recheck", h0), "coverage", path.Base(name))
	r.fails(r.rule("recheck", h0), "coverage", path.Base(name)) // The first has not forgotten the file.

	r.overwrite(name, data)
	m := r.rule("recheck", h0)
	equal(r, "verdict with the file put back", m.Verdict(), event.Good)
	equal(r, "records", m.Stats.CountActual, 1079)
	testenv.Eventually(r, "the hour is loaded again", func() bool { return r.refined(h0) })
	r.says(0, "sound", "verify", "text", h0.String())
}

func TestADeletedSegmentFailsTheRevisionOfALateRecord(t *testing.T) {
	r := newRig(t, 2).loadedHour()
	name := r.first.Files[0].Name
	r.takeAway(name)
	r.send(r.late)
	r.fails(r.verdict(h0, 2), "coverage", path.Base(name))
	testenv.Eventually(r, "_SUCCESS is withdrawn", func() bool { return !r.refined(h0) })
}

func TestAcceptingAnHourWithoutASegmentLoadsTheRest(t *testing.T) {
	r := newRig(t, 2).loadedHour()
	gone := r.first.Files[0]
	r.takeAway(gone.Name)
	r.fails(r.rule("recheck", h0), "coverage", path.Base(gone.Name))

	m := r.rule("accept", h0)
	equal(t, "verdict", m.Verdict(), event.Good)
	if slices.ContainsFunc(m.Files, func(f wire.File) bool { return f.Name == gone.Name }) {
		t.Fatal("the manifest still lists the deleted file")
	}
	equal(t, "rows", r.refinedRows(h0, m.Revision), 1079-int(gone.Records))
}

func TestAFileThatWasCutShortFailsARecheck(t *testing.T) {
	r := newRig(t, 2).loadedHour()
	name := r.first.Files[0].Name
	r.overwrite(name, r.takeAway(name)[:100])
	r.fails(r.rule("recheck", h0), "coverage", path.Base(name))
}

func TestAStrayFileFailsARecheckUntilItIsMovedOut(t *testing.T) {
	r := newRig(t, 1).loadedHour()
	stray := path.Join(r.names.Raw(h0), "copy.json")
	r.overwrite(stray, []byte(r.landed[0]+"\n"))
	r.fails(r.rule("recheck", h0), "coverage", "copy.json")

	r.takeAway(stray)
	equal(t, "verdict without it", r.rule("recheck", h0).Verdict(), event.Good)
}

func TestABadHourLosesAFlagThatIsNoLongerConfigured(t *testing.T) { formerFlagIsLowered(newRig(t, 1)) }

func formerFlagIsLowered(r *rig) {
	r.source = ", flags: {good: [_GOOD, _SUCCESS]}"
	r.send(make(fleet, 3).records(at(h0, 0), at(h0, 62))...)
	daemon := r.start()
	r.events(2)
	equal(r, "_SUCCESS on the good hour", r.flagged(h0, "_SUCCESS"), true)
	daemon.stop()

	r.source = ""
	r.start()
	r.fails(r.rule("reject", h0), "operator", "")
	equal(r, "_SUCCESS on the bad hour", r.flagged(h0, "_SUCCESS"), false)
}
