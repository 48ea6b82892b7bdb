package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

func (r *rig) awaitEvent(id string) {
	r.Helper()
	testenv.Eventually(r, "event "+id, func() bool { return strings.Contains(announced(r.events(0)), id) })
}

func TestLoadersGoOnAfterTheirFilesAreDamaged(t *testing.T) {
	r := newRig(t, 1)
	r.extra = "loaders: [{name: refine, type: refine}]"
	daemon, _, values := r.firstHour()
	r.awaitEvent("0/1/load-succeeded/refine/1")
	daemon.stop()
	for _, name := range []string{r.names.LoadJournal(), r.names.LoadProgress(), r.names.Receipt("refine", h0)} {
		must(t, os.Truncate(filepath.Join(r.root, name), 0))
	}

	daemon = r.start()
	r.send(values[800:]...)
	r.awaitEvent("0/1/load-succeeded/refine/2")
	r.awaitEvent("1/1/load-succeeded/refine/1")
	equal(t, "events", len(r.events(0)), 7)
	daemon.awaitReadyz()
}

func TestADamagedManifestHoldsUpOnlyItsOwnLoad(t *testing.T) {
	r := newRig(t, 1)
	daemon, _, values := r.firstHour()
	r.send(values[800:]...)
	r.good(h0+1, 720)
	daemon.stop()
	must(t, os.Truncate(filepath.Join(r.root, r.names.Manifest(h0, 1)), 0))

	r.extra = "loaders: [{name: refine, type: refine}]"
	daemon = r.start("--roles", "sinks")
	r.awaitEvent("1/1/load-succeeded")
	daemon.awaitProblem("hourgate recheck text " + h0.String())

	r.start("--roles", "gate")
	r.says(1, "is bad (revision 2)", "recheck", "text", h0.String(), "--reason", "damage")
	daemon.awaitReadyz()
	r.says(0, "is good (revision 3)", "accept", "text", h0.String(), "--reason", "the files are whole")
	r.awaitEvent("0/3/load-succeeded")
}

func TestABadHourIsWithdrawnFromALoadersEarlierOutput(t *testing.T) {
	r := newRig(t, 1)
	r.extra = "loaders: [{name: refine, type: refine}]"
	daemon, _, _ := r.firstHour()
	r.awaitEvent("0/1/load-succeeded")
	daemon.stop()

	r.extra = "loaders: [{name: refine, type: refine, output: 'moved/${source}/${YEAR}/${MONTH}/${DAY}/${HOUR}'}]"
	r.start()
	r.says(0, "is bad", "reject", "text", h0.String(), "--reason", "bots")
	testenv.Eventually(t, "the load is withdrawn", func() bool {
		receipt, _ := r.catalog.Receipt("refine", h0)
		return receipt != nil && receipt.State == wire.LoadWithdrawn
	})
	equal(t, "the earlier output has its flag", r.refined(h0), false)
}

func TestALoaderThatIsPutBackLoadsTheHoursThatItMissed(t *testing.T) {
	r := newRig(t, 1)
	r.readiness = "{idle_after: 1s, reopen_window: 1h}"
	const note, both = "loaders: [{name: note, type: command, command: ['true']}", ", {name: refine, type: refine}]"
	r.extra = note + both
	daemon, hosts, values := r.firstHour()
	r.awaitEvent("0/1/load-succeeded/refine")
	daemon.stop()

	r.extra = note + "]"
	daemon = r.start()
	r.send(append(values[800:], hosts.records(at(h0, 122), at(h0+5, 2))...)...)
	for h := '1'; h <= '4'; h++ {
		r.awaitEvent(string(h) + "/1/load-succeeded/note")
	}
	daemon.stop()
	daemon = r.start()
	testenv.Eventually(t, "the scan has left the first hours behind", func() bool {
		progress, _ := store.Load[wire.LoadProgress](r.store, r.names.LoadProgress())
		return progress != nil && progress.Scan > h0+2
	})

	r.extra = note + both
	r.says(2, "still queued", "rerun", "refine", "text", h0.String(), "--timeout", "5s")
	daemon.stop()
	r.start()
	r.awaitEvent("0/1/load-succeeded/refine/2")
	for h := '1'; h <= '4'; h++ {
		r.awaitEvent(string(h) + "/1/load-succeeded/refine")
	}
}

func TestAnHourWhoseBadManifestIsDeletedIsNotLoadedAgain(t *testing.T) {
	r := newRig(t, 1).loadedHour()
	rejected := r.rule("reject", h0)
	testenv.Eventually(t, "the load is withdrawn", func() bool { return !r.refined(h0) })
	r.daemon.stop()
	r.takeAway(r.names.Manifest(h0, rejected.Revision))

	r.start()
	r.nextHourIsGood()
	r.awaitEvent("1/1/load-succeeded") // Hours are loaded oldest first.
	equal(t, "the rejected hour is loaded", r.refined(h0), false)
}
