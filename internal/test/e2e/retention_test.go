package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

func TestRetention(t *testing.T) { retention(newRig(t, 1)) }

func retention(r *rig) {
	r.extra = "loaders: [{name: refine, type: refine}]"
	hosts, old, kept := make(fleet, 1), h0, h0+6
	r.send(slices.Concat(hosts.records(at(old, 0), at(old, 30)), []string{"not JSON"})...)
	r.send(hosts.records(at(old, 30), at(kept, 62))...)
	daemon := r.start()
	testenv.Eventually(r, "the hours are refined", func() bool { return r.refined(old) && r.refined(kept) })
	equal(r, "files in quarantine", len(r.segments("quarantine")), 1)
	daemon.stop()

	r.source = ", retention: 8h" // The first hour ended 11 to 13 hours ago, and the last 5 to 7.
	r.start()
	testenv.Eventually(r, "the old hours are purged", func() bool { return !r.exists(r.names.InTable(layout.RefinedTable, old+2)) })
	for _, dir := range []string{r.names.Raw(old), r.names.Quarantine(old), r.names.InTable(layout.RefinedTable, old)} {
		equal(r, dir+" exists", r.exists(dir), false)
	}
	equal(r, "statistics stay", r.exists(r.names.Stats(layout.HourlyTable, old)), true)
	equal(r, "a later hour stays", r.flagged(kept, "_GOOD") && r.refined(kept), true)
	if out, code := r.cli("recheck", "text", old.String(), "--reason", "test"); code != 2 || !strings.Contains(out, "purged") {
		r.Errorf("recheck of a purged hour: exit %d: %s", code, out)
	}

	late := record(7, 0, at(old, 5).Format("2006-01-02T15:04:05"))
	r.send(late)
	testenv.Eventually(r, "the late record is in quarantine", func() bool { return slices.Contains(r.lines("quarantine"), late) })
	m, err := r.catalog.Latest(old)
	must(r, err)
	equal(r, "the hour is brought back", r.exists(r.names.Raw(old)) || m.Revision != 1 || m.PurgedAt.IsZero(), false)
}
