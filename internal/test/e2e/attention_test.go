package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/attention"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

// paste runs a suggested command in a shell that knows no configuration.
func paste(t *testing.T, command string) {
	t.Helper()
	cmd := exec.Command("sh", "-c", `hourgate() { "$PROGRAM" "$@"; }; `+command)
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "HOURGATE_CONFIG=", "PROGRAM="+binary)
	if out, err := cmd.CombinedOutput(); err != nil || !strings.HasPrefix(command, "hourgate ") {
		t.Fatalf("%q: %v\n%s", command, err, out)
	}
}

// The hour has more gaps than are kept, and yet each lost record has its minute.
func TestABadHourIsListedUntilItsNextStepIsPasted(t *testing.T) {
	r := newRig(t, 1)
	r.readiness = "{idle_after: 1s, max_wait: 3h}"
	h := hour.Of(time.Now()) - 2
	var values []string
	for n := range uint64(10_801) {
		values = append(values, record(0, 2*n, h.Time().Add(time.Duration(n/3)*time.Second).Format(time.RFC3339)))
	}
	r.send(append(values, record(0, 21_601, at(h, 62).Format(time.RFC3339)), record(0, 21_602, at(h, 63).Format(time.RFC3339)))...)
	daemon := r.start()
	r.statusSays(h, "10,800 numbers missing")
	r.says(1, "", "close", "text", h.String(), "--reason", "the gaps will stay")
	m := r.verdict(h, 1)
	equal(t, "the verdict", m.Verdict(), event.Bad)

	var detail struct {
		GapsTotal int64 `json:"gaps_total"`
		Loss      []struct{ Minutes []int64 }
	}
	_, body := daemon.get("/api/v1/sources/text/hours/" + h.String())
	must(t, json.Unmarshal([]byte(body), &detail))
	var timed int64
	for _, n := range detail.Loss[0].Minutes {
		timed += n
	}
	equal(t, "the list of gaps is cut", detail.GapsTotal > 10_000, true)
	equal(t, "lost records that have a minute", timed, m.Stats.CountMissing)

	var items []attention.Item
	out, code := r.cli("status", "--bad", "--json", "--config", r.config("127.0.0.1:0"))
	must(t, json.Unmarshal([]byte(out), &items))
	equal(t, "what is listed", attention.Headline(items), "1 bad hour")
	equal(t, "the exit code", code, 1)
	paste(t, items[0].Next[2].Command)
	equal(t, "the ruling", r.verdict(h, 2).Ruling.Kind, wire.Reject)
	r.says(1, "It was rejected by ", "status", "text", h.String())
	testenv.Eventually(t, "the metric has no bad hour", func() bool { return daemon.metric("hourgate_needs_attention") == 0 })
}
