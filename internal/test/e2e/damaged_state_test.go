package e2e

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

// deletedOrEmptied runs a test for each of the two ways to lose a file.
func deletedOrEmptied(t *testing.T, test func(r *rig, lose func(name string))) {
	t.Parallel()
	t.Run("deleted", func(t *testing.T) {
		r := newRig(t, 1)
		test(r, func(name string) { r.takeAway(name) })
	})
	t.Run("emptied", func(t *testing.T) {
		r := newRig(t, 1)
		test(r, func(name string) {
			r.takeAway(name)
			r.overwrite(name, nil)
		})
	})
}

// outOfTheWindow leaves a lossy h0 and a whole h0+1 too old for a reopen_window of two hours, and
// starts the daemon again with the default. It returns the records that h0 lacks.
func (r *rig) outOfTheWindow() (missing []string) {
	r.readiness, r.extra = "{idle_after: 1s, revise_after: 1s, reopen_window: 2h}", withRefine
	hosts := make(fleet, 3)
	missing, rest := threeInTen(hosts.records(at(h0, 0), at(h0, 60)))
	r.send(slices.Concat(rest, hosts.records(at(h0+1, 0), at(h0+6, 2)))...)
	daemon := r.start()
	r.fails(r.verdict(h0, 1), "loss", "324 of 1,080")
	r.good(h0+5, 1080)
	daemon.stop()

	daemon = r.start() // A new owner sweeps at once.
	r.send(hosts.records(at(h0+6, 2), at(h0+7, 2))...)
	r.good(h0+6, 1080)
	testenv.Eventually(r, "the old hours' sets are deleted", func() bool { return !r.exists(r.names.Sets(h0)) && !r.exists(r.names.Sets(h0+1)) })
	daemon.stop()

	r.readiness = quick
	r.start()
	return missing
}

func TestALateRecordAfterTheWindowIsRaisedJoinsItsHour(t *testing.T) { windowRaised(newRig(t, 1)) }

func windowRaised(r *rig) {
	missing := r.outOfTheWindow()
	r.send(missing[100])
	m := r.verdict(h0, 2)
	equal(r, "records and missing", [2]int64{m.Stats.CountActual, m.Stats.CountMissing}, [2]int64{757, 323})
	r.fails(m, "loss", "323 of 1,080")
	equal(r, "loaded", r.refined(h0), false)
}

func TestARecheckAfterTheWindowIsRaisedFindsTheRecords(t *testing.T) {
	r := newRig(t, 1)
	r.outOfTheWindow()
	m := r.rule("recheck", h0+1)
	equal(t, "verdict", m.Verdict(), event.Good)
	equal(t, "records and missing", [2]int64{m.Stats.CountActual, m.Stats.CountMissing}, [2]int64{1080, 0})
}

func TestLostSequenceSetsAreRebuilt(t *testing.T) { deletedOrEmptied(t, setsAreRebuilt) }

func setsAreRebuilt(r *rig, lose func(string)) {
	l := r.loadedHour()
	l.daemon.stop()
	lose(r.names.Sets(h0))
	r.start()
	r.send(l.late)
	m := r.verdict(h0, 2)
	equal(r, "verdict", m.Verdict(), event.Good)
	equal(r, "records and missing", [2]int64{m.Stats.CountActual, m.Stats.CountMissing}, [2]int64{1080, 0})
	equal(r, "rows", r.refinedRows(h0, 2), 1080)
	l.nextHourIsGood()
	r.noEventRepeats()
}

func TestLostSequenceSetsOfAnOpenHourAreRebuilt(t *testing.T) {
	deletedOrEmptied(t, func(r *rig, lose func(string)) {
		l := r.loadedHour()
		r.hasCommitted(1079 + 360)
		r.rule("recheck", h0) // This stores the state, and so the open hour's sets.
		l.daemon.stop()
		lose(r.names.Sets(h0 + 1))
		r.start()
		l.nextHourIsGood()
	})
}

func TestALateRecordForAnHourWithoutItsManifestReplacesNothing(t *testing.T) {
	deletedOrEmptied(t, func(r *rig, lose func(string)) {
		l := r.loadedHour()
		l.daemon.stop()
		lose(r.names.Manifest(h0, 1))
		r.start()
		r.send(l.late)
		again := r.events(5)[4].Data
		if again.Stats.Verdict == event.Good {
			equal(r, "rows", r.refinedRows(h0, again.Revision), 1080)
		} else {
			equal(r, "_GOOD", r.flagged(h0, "_GOOD"), false)
		}
		r.landedOnce(append(l.landed, l.late))
		l.nextHourIsGood()
		r.noEventRepeats()
	})
}

func TestALostManifestIsRepairedByRecheckAndAccept(t *testing.T) {
	deletedOrEmptied(t, func(r *rig, lose func(string)) {
		l := r.loadedHour()
		l.daemon.stop()
		lose(r.names.Manifest(h0, 1))
		r.start()
		l.nextHourIsGood()

		m := r.rule("recheck", h0)
		r.fails(m, "coverage", "manifest")
		equal(r, "records", m.Stats.CountActual, 1079)
		m = r.rule("accept", h0)
		equal(r, "verdict", m.Verdict(), event.Good)
		testenv.Eventually(r, "the hour is loaded", func() bool { return r.refined(h0) })
		r.says(0, "sound", "verify", "text", h0.String())
		r.noEventRepeats()
	})
}

func TestALostCheckpointIsRestored(t *testing.T) { deletedOrEmptied(t, checkpointIsRestored) }

func checkpointIsRestored(r *rig, lose func(string)) {
	l := r.loadedHour()
	l.daemon.stop()
	lose(r.names.Checkpoint())
	r.start()
	l.nextHourIsGood()
	r.says(0, "sound", "verify", "text", h0.String()+".."+(h0+1).String())
	r.noEventRepeats()
}

func TestAnEmptyManifestOfAnEarlierWeekStopsNothing(t *testing.T) {
	r := newRig(t, 1).loadedHour()
	r.daemon.stop()
	r.overwrite(r.names.Manifest(h0+1-4*hour.Week, 1), nil)
	r.start()
	r.nextHourIsGood()
}

func TestAStrayMessageWithAnotherVersionStopsNothing(t *testing.T) {
	r := newRig(t, 1)
	r.start()
	must(t, r.client.ProduceSync(t.Context(), &kgo.Record{Topic: r.names.CommitsTopic(), Value: []byte(`{"version":2,"ping":1}`)}).FirstErr())
	r.send(make(fleet, 1).records(at(h0, 0), at(h0, 62))...)
	r.good(h0, 360)
	r.overviewSays(r.names.CommitsTopic())
}

// A dangling link in place of the hour's folder lists as empty, and cannot be written to. So the gate stores
// its decision to publish the hour, and then fails to move the segment.
func TestASegmentDeletedWhileItIsPublishedFailsItsHourAlone(t *testing.T) {
	r := newRig(t, 2)
	folder := filepath.Join(r.root, r.names.Raw(h0))
	must(t, os.MkdirAll(filepath.Dir(folder), 0o700))
	must(t, os.Symlink("nowhere", folder))
	hosts := make(fleet, 3)
	r.send(hosts.records(at(h0, 0), at(h0, 62))...)
	daemon := r.start()
	r.statusWhen("the gate fails to publish", func(s *wire.Status) bool { return strings.Contains(problems(s), r.names.Raw(h0)) })
	daemon.kill()

	checkpoint, err := os.ReadFile(filepath.Join(r.root, r.names.Checkpoint()))
	must(t, err)
	staged := r.segments(r.names.Staging())
	planned := slices.IndexFunc(staged, func(name string) bool {
		return strings.Contains(string(checkpoint), path.Join(r.names.Raw(h0), path.Base(name)))
	})
	if planned < 0 {
		t.Fatal("the checkpoint plans to publish no segment")
	}
	r.takeAway(staged[planned])
	must(t, os.Remove(folder))

	r.start()
	r.send(hosts.records(at(h0, 62), at(h0, 122))...)
	r.good(h0+1, 1080)
	m, err := r.catalog.Latest(h0)
	must(t, err)
	r.fails(m, "coverage", path.Base(staged[planned]))
	equal(t, "announced as good", strings.Contains(announced(r.events(4)), "0/1/partition-good"), false)
	r.noEventRepeats()
}
