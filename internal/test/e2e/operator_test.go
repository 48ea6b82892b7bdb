package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

// says expects a command to exit with a code, and to print a text.
func (r *rig) says(code int, text string, args ...string) {
	r.Helper()
	if out, got := r.cli(args...); got != code || !strings.Contains(out, text) {
		r.Errorf("%v: want exit %d and %q, got exit %d and:\n%s", args, code, text, got, out)
	}
}

func (r *rig) statusSays(h hour.Hour, text string) {
	r.Helper()
	testenv.Eventually(r, "status says "+text, func() bool {
		out, _ := r.cli("status", "text", h.String())
		return strings.Contains(out, text)
	})
}

func TestRulings(t *testing.T) { rulings(newRig(t, 2)) }

func rulings(r *rig) {
	r.extra = withRefine
	hosts, h := make(fleet, 3), h0.String()
	_, rest := everyNth(20, hosts.records(at(h0, 0), at(h0, 60)))
	r.send(slices.Concat(rest, hosts.records(at(h0, 60), at(h0, 80)))...)
	r.says(2, "no gate is at work", "accept", "text", h, "--reason", "too soon")
	r.start()
	equal(r, "verdict", r.verdict(h0, 1).Verdict(), event.Bad)
	r.statusSays(h0+1, "committed so far")

	r.says(0, "is good (revision 2)", "accept", "text", h, "--reason", "a known outage", "--by", "ops")
	equal(r, "_GOOD after accept", r.flagged(h0, "_GOOD"), true)
	equal(r, "rows", r.refinedRows(h0, 2), len(rest))
	r.says(0, "is bad (revision 3)", "reject", "text", h, "--reason", "wrong\x1b[2Jhour")
	equal(r, "_GOOD after reject", r.flagged(h0, "_GOOD"), false)
	testenv.Eventually(r, "_SUCCESS is withdrawn", func() bool { return !r.refined(h0) })
	r.says(1, "loss failed", "recheck", "text", h, "--reason", "once more")
	r.says(1, "accepted by ops: a known outage", "status", "text", h)
	r.says(1, `: wrong\x1b[2Jhour`, "status", "text", h)
	equal(r, "who", strings.Contains(r.verdict(h0, 4).Cause.By, "@"), true)
	r.says(2, "is not ready; the command is not queued", "accept", "text", (h0 + 1).String(), "--reason", "impatient")
}

func TestACommandOutlastsItsTimeout(t *testing.T) {
	r := newRig(t, 1)
	r.send(make(fleet, 3).records(at(h0, 0), at(h0, 62))...)
	daemon := r.start()
	r.good(h0, 1080)
	r.statusSays(h0+1, "committed so far")
	daemon.stop()

	r.says(2, "still queued", "reject", "text", h0.String(), "--reason", "bots", "--timeout", "300ms")
	r.start()
	equal(t, "reason", r.verdict(h0, 2).Cause.Reason, "bots")
}

func TestRecheckWaitsForRunningChecks(t *testing.T) {
	r := newRig(t, 1)
	release := filepath.Join(t.TempDir(), "release")
	r.source = fmt.Sprintf(`, checks: {slow: {command: [sh, -c, 'until test -e "$0"; do sleep 0.1; done', %q]}}`, release)
	r.send(make(fleet, 3).records(at(h0, 0), at(h0, 62))...)
	r.start()
	r.statusSays(h0, "Checks still running")

	must(t, os.WriteFile(release, nil, 0o600))
	r.good(h0, 1080)
	r.statusSays(h0+1, "committed so far")
	r.says(0, "is good (revision 2)", "recheck", "text", h0.String(), "--reason", "the check was changed")
	equal(t, "_GOOD", r.flagged(h0, "_GOOD"), true)
}

func TestRetire(t *testing.T) {
	r := newRig(t, 1)
	hosts := make(fleet, 3)
	r.send(hosts.records(at(h0, 0), at(h0, 58))...)
	r.send(hosts[:2].records(at(h0, 58), at(h0, 62))...)
	r.start()
	r.statusSays(h0, "host cp2 was last seen")
	r.says(0, "host cp2 was last seen", "status", "text", (h0 + 1).String())
	r.says(2, "no host cp9 is expected", "retire", "text", "cp9")
	equal(t, "ready", r.flagged(h0, "_PARTITIONED"), false)

	r.says(0, "no longer expects host cp2", "retire", "text", "cp2")
	equal(t, "silent hosts", len(r.good(h0, 1068).SilentHosts), 0)
}
