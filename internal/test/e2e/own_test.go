package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

const thisHour = "webrequest_source = '${source}' AND year = ${year} AND month = ${month} AND day = ${day} AND hour = ${hour}"

// sendCleanAndLossy sends h0 whole, and h0+1 without one record of cp1: too few for the loss check.
func (r *rig) sendCleanAndLossy() {
	values := make(fleet, 2).records(at(h0, 0), at(h0+2, 20))
	r.send(values[:1001]...)
	r.send(values[1002:]...)
}

func (r *rig) expectCheck(m *wire.Manifest, name string, status event.Status, message string) {
	r.Helper()
	if c := checkOf(m, name); c.Status != status || !strings.Contains(c.Message, message) {
		r.Errorf("%s, check %s: got %+v, want %s with %q", m.Hour, name, c, status, message)
	}
}

var lossyHostsCheck = fmt.Sprintf("lossy_hosts: {sql: %q}", "SELECT hostname, count_missing FROM webrequest_sequence_stats WHERE count_missing > 0 AND "+thisHour)

func TestOwnSQLPassesOneHourAndFailsAnother(t *testing.T) {
	r := newRig(t, 1)
	r.source = ", checks: {" + lossyHostsCheck + "}"
	r.sendCleanAndLossy()
	r.start()
	r.expectCheck(r.good(h0, 720), "lossy_hosts", event.Pass, "no rows")
	lossy := r.verdict(h0+1, 1)
	r.expectCheck(lossy, "loss", event.Pass, "")
	r.expectCheck(lossy, "lossy_hosts", event.Fail, "1 row: hostname=cp1, count_missing=1")
	equal(t, "verdict", lossy.Verdict(), event.Bad)
	equal(t, "_GOOD", r.flagged(h0+1, "_GOOD"), false)
}

func TestBrokenOwnChecksAreErrorsAndOtherHoursGoOn(t *testing.T) {
	r := newRig(t, 1)
	first := fmt.Sprint(h0.Time().Hour())
	script := func(text string) string {
		return fmt.Sprintf("command: [sh, -c, %q]", "[ ${hour} != "+first+" ] || "+text)
	}
	checks := map[string]struct{ keys, want string }{
		"wrong":    {`sql: "SELECT json('{') WHERE ${hour} = ` + first + `"`, "malformed JSON"},
		"endless":  {`timeout: 3s, sql: "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n WHERE ${hour} = ` + first + `) SELECT 1 FROM n WHERE i = 0"`, "timed out"},
		"crash":    {script("{ echo /wiki/Private >&2; kill -KILL $$; }"), "signal: killed"},
		"hang":     {"timeout: 3s, " + script("sleep 3600"), "timed out"},
		"gigabyte": {script("head -c 1000000000 /dev/zero"), "printed more than"},
	}
	r.source = ", checks: {"
	for name, c := range checks {
		r.source += name + ": {retries: 0, " + c.keys + "}, "
	}
	r.source += "}"
	r.send(make(fleet, 2).records(at(h0, 0), at(h0+2, 5))...)
	daemon := r.start()

	r.good(h0+1, 720)
	broken := r.verdict(h0, 1)
	for name, c := range checks {
		r.expectCheck(broken, name, event.Error, c.want)
	}
	equal(t, "verdict", broken.Verdict(), event.Bad)
	equal(t, "_GOOD", r.flagged(h0, "_GOOD"), false)
	equal(t, "the log quotes a check's output", strings.Contains(daemon.log(), "Private"), false)
}

func TestOwnCheckHoldsOnlyItsHourAndOutlastsAKill(t *testing.T) {
	r := newRig(t, 1)
	started := filepath.Join(t.TempDir(), "started")
	// Only the first attempt on h0 hangs.
	script := fmt.Sprintf(`[ ${hour} != %d ] || [ -e "$0" ] || { touch "$0"; sleep 3600; }`, h0.Time().Hour())
	r.source = fmt.Sprintf(", checks: {slow: {retries: 0, command: [sh, -c, %q, %q]}}", script, started)
	r.send(make(fleet, 2).records(at(h0, 0), at(h0+2, 5))...)
	daemon := r.start()

	r.good(h0+1, 720)
	testenv.Eventually(t, "the check has started", func() bool { _, err := os.Stat(started); return err == nil })
	daemon.kill()
	equal(t, "flags while the check runs", [3]bool{r.flagged(h0, "_PARTITIONED"), r.flagged(h0, "_CHECKED"), r.flagged(h0, "_GOOD")}, [3]bool{true, false, false})

	r.start()
	r.expectCheck(r.good(h0, 720), "slow", event.Pass, "no lines")
	equal(t, "events", announced(r.events(4)), "0/1/partition-ready 1/1/partition-ready 1/1/partition-good 0/1/partition-good")
}
