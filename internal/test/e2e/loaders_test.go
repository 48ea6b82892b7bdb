package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

type object = map[string]any

// loaders configures them. JSON is YAML, and needs no thought about quotes.
func (r *rig) loaders(all ...object) {
	text, err := json.Marshal(all)
	must(r, err)
	r.extra = "loaders: " + string(text)
}

func script(text string, args ...string) []string {
	return append([]string{"sh", "-c", text, "sh"}, args...)
}

// load waits until a loader's receipt has a state, after a number of attempts.
func (r *rig) load(loader string, h hour.Hour, state wire.LoadState, attempts int) *wire.Attempt {
	r.Helper()
	var receipt *wire.Receipt
	testenv.Eventually(r, loader+" is "+string(state)+" for "+h.String(), func() bool {
		receipt, _ = r.catalog.Receipt(loader, h)
		if receipt != nil && receipt.State == wire.LoadFailed && state != wire.LoadFailed && len(receipt.Attempts) >= attempts {
			r.Fatalf("%s failed: %s", loader, receipt.Last().Error)
		}
		return receipt != nil && receipt.State == state && !receipt.Rerun && len(receipt.Attempts) == attempts
	})
	return receipt.Last()
}

func TestAfterRerunAndStatus(t *testing.T) {
	r := newRig(t, 1)
	mended := filepath.Join(t.TempDir(), "mended")
	first := object{"name": "first", "type": "command", "retries": 0, "output": "out/${source}/${YEAR}${MONTH}${DAY}${HOUR}",
		"command": script(`echo hourgate-job-id: job_7; [ -e "$1" ] || { echo table is locked; exit 3; }; cp "$HOURGATE_JOB" "$2"`, mended, "${output}")}
	second := object{"name": "second", "type": "command", "after": "first", "command": []string{"true"}}
	r.loaders(second, first)
	r.send(make(fleet, 2).records(at(h0, 0), at(h0, 122))...)
	daemon := r.start()

	failed := r.load("first", h0, wire.LoadFailed, 1)
	r.load("first", h0+1, wire.LoadFailed, 1)
	log, err := os.ReadFile(failed.Log)
	must(t, err)
	equal(t, "the log has the output", strings.Contains(string(log), "table is locked"), true)
	for _, want := range []string{"table is locked", "job_7", failed.Log, "Loader second waits until first has succeeded"} {
		r.says(0, want, "status", "text", h0.String())
	}

	must(t, os.WriteFile(mended, nil, 0o600))
	both := h0.String() + ".." + (h0 + 5).String()
	r.says(0, "Queued 2 hours", "rerun", "first", "text", both)
	for _, h := range []hour.Hour{h0, h0 + 1} {
		after, before := r.load("second", h, wire.LoadSucceeded, 1), r.load("first", h, wire.LoadSucceeded, 2)
		equal(t, "second began before first had ended", after.Started.Before(before.Ended), false)
		dir := layout.HourVariables("text", h).Expand(first["output"].(string))
		equal(t, "published", r.exists(dir+"/job.json") && r.exists(dir+"/_SUCCESS"), true)
	}
	for _, e := range r.events(10) {
		if e.Data.Loader == "first" {
			equal(t, "job id of "+e.ID, e.Data.JobID, "job_7")
		}
	}

	// A loader that is added starts at the latest hour, and is backfilled on request.
	daemon.stop()
	r.loaders(second, first, object{"name": "third", "type": "command", "command": []string{"true"}, "properties": object{"day": "${DAY}"}})
	r.start()
	r.load("third", h0+1, wire.LoadSucceeded, 1)
	r.says(0, `"day": "`+h0.Time().Format("02"), "rerun", "third", "text", h0.String(), "--dry-run")
	equal(t, "third has run for the older hour", r.exists(r.names.Receipt("third", h0)), false)
	r.says(0, "Queued 1 hour", "rerun", "third", "text", h0.String())
	r.load("third", h0, wire.LoadSucceeded, 1)
	r.load("first", h0, wire.LoadSucceeded, 2)

	r.says(0, "bad", "reject", "text", h0.String(), "--reason", "test")
	r.load("first", h0, wire.LoadWithdrawn, 2)
	equal(t, "the flag of a bad hour", r.exists(layout.HourVariables("text", h0).Expand(first["output"].(string))+"/_SUCCESS"), false)
	r.says(1, "Nothing to load", "rerun", "first", "text", h0.String())
	r.says(2, "it has second, first, third", "rerun", "fourth", "text", h0.String())
}

func TestHooksAndJobsThatMisbehaveTouchNoOtherHour(t *testing.T) {
	r := newRig(t, 1)
	pids := t.TempDir()
	bad := map[string]string{
		"crashes": `kill -s KILL $$`,
		"hangs":   `sleep 600 & echo $! > "$3"; wait`,
		"babbles": `head -c 50000000 /dev/urandom; exit 1`,
	}
	var all []object
	for name, text := range bad {
		text = `[ "$1" != "$2" ] || { ` + text + `; }; sleep 600 & echo $! > "$3"; echo '{"properties": {}}'`
		for _, part := range []string{"command", "configure"} {
			l := object{"name": part + "-" + name, "type": "command", "retries": 0, "command": []string{"true"}}
			l[part] = script(text, "${hour}", strconv.Itoa(h0.Time().Hour()), filepath.Join(pids, part+name+"${hour}"))
			if name == "hangs" {
				l["timeout"] = "10s"
			}
			all = append(all, l)
		}
	}
	r.loaders(append(all, object{"name": "skips", "type": "refine", "configure": script(`echo '{"skip": "not today"}'`)})...)
	r.send(make(fleet, 2).records(at(h0, 0), at(h0, 122))...)
	daemon := r.start()
	for _, l := range all {
		r.load(l["name"].(string), h0, wire.LoadFailed, 1)
		r.load(l["name"].(string), h0+1, wire.LoadSucceeded, 1)
	}
	equal(t, "reason", r.load("skips", h0, wire.LoadSkipped, 1).Skipped, "not today")
	equal(t, "refined", r.refined(h0), false)

	forked, err := os.ReadDir(pids)
	must(t, err)
	equal(t, "forks", len(forked), 8)
	for _, file := range forked {
		text, err := os.ReadFile(filepath.Join(pids, file.Name()))
		must(t, err)
		pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
		must(t, err)
		testenv.Eventually(r, "the fork of "+file.Name()+" has died", func() bool {
			stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
			return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
		})
	}
	code, _ := daemon.get("/readyz")
	equal(t, "/readyz", code, 200)
}
