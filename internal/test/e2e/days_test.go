package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

func TestADailyLoaderRunsOnceAndAgainAfterALateRevision(t *testing.T) { dailyLoader(newRig(t, 1)) }

func dailyLoader(r *rig) {
	day := (h0 - 24).Day()
	r.loaders(object{"name": "daily", "type": "command", "every": "day", "output": "daily/${YEAR}-${MONTH}-${DAY}",
		"command": script(`cp "$HOURGATE_JOB" "$1/job.json"`, "${output}")})
	values := make(fleet, 1).records(at(day.First, 0), at(day.Last, 62))
	late := values[500]
	r.send(slices.Delete(values, 500, 501)...)
	r.start()
	r.says(0, "is loaded by daily", "wait", "text", day.String(), "--for", "daily", "--timeout", "90s")
	files := func() int {
		var job struct{ Files []string }
		must(r, json.Unmarshal([]byte(r.read("daily/"+day.String()+"/job.json")), &job))
		return len(job.Files)
	}
	r.load("daily", day.Last, wire.LoadSucceeded, 1)
	before := files()
	equal(r, "the job has a file of each hour", before >= 24, true)

	r.send(late)
	r.load("daily", day.Last, wire.LoadSucceeded, 2)
	equal(r, "files after the late record", files(), before+1)
	var loads []string
	for _, e := range r.events(2*25 + 2) {
		if e.Type == event.LoadSucceeded {
			loads = append(loads, e.ID+" "+e.Data.Every)
		}
	}
	equal(r, "events", strings.Join(loads, ", "), fmt.Sprintf("text/%s/1/load-succeeded/daily/1 day, text/%[1]s/1/load-succeeded/daily/2 day", day.Last))
	r.says(0, "Queued 1 day", "rerun", "daily", "text", day.First.String())
	r.load("daily", day.Last, wire.LoadSucceeded, 3)
}

// reload gives a running instance the configuration as it now stands.
func (i *instance) reload(logged string) {
	r := i.rig
	r.Helper()
	before := strings.Count(i.log(), logged)
	text, err := os.ReadFile(r.config("127.0.0.1:0"))
	must(r, err)
	must(r, os.WriteFile(i.cmd.Args[3], text, 0o600))
	i.signal(syscall.SIGHUP)
	testenv.Eventually(r, "the log says "+logged, func() bool { return strings.Count(i.log(), logged) > before })
}

func TestHoursAreJudgedAgainAfterAChangeOfThreshold(t *testing.T) {
	r := newRig(t, 1)
	values := make(fleet, 1).records(at(h0, 0), at(h0+3, 62))
	for _, from := range []int{1200, 800, 400} { // Each hour but the first loses 5%.
		values = slices.Delete(values, from, from+18)
	}
	r.send(values...)
	daemon := r.start()
	span := hour.Span{First: h0, Last: h0 + 3}.String()
	r.says(0, "is ready", "wait", "text", span, "--for", "ready", "--timeout", "1m")
	r.says(1, "Timed out: text "+(h0+1).String()+" is bad", "wait", "text", span, "--timeout", "0")
	r.takesCommands()
	r.rule("reject", h0+2)

	r.source = ", checks: {loss: {fail: 10}}"
	dryRun, code := r.cli("recheck", "text", span, "--dry-run")
	equal(t, "the dry run's exit", code, 0)
	mentions(t, dryRun, "the daemon's settings for source text differ")
	mentions(t, dryRun, fmt.Sprintf("%s: stays good\n%s: turns good, from bad\n%s: left out (rejected by ", h0, h0+1, h0+2))
	equal(t, "good after a dry run", r.flagged(h0+1, "_GOOD"), false)

	daemon.reload("configuration reloaded")
	r.statusWhen("the gate has the new settings", func(*wire.Status) bool {
		out, _ := r.cli("recheck", "text", span, "--dry-run")
		return !strings.Contains(out, "differ")
	})
	r.says(0, "3 hours of text rechecked, and 2 verdicts changed.", "recheck", "text", span, "--reason", "10% is allowed")
	equal(t, "good hours", fmt.Sprint(r.flagged(h0+1, "_GOOD"), r.flagged(h0+2, "_GOOD"), r.flagged(h0+3, "_GOOD")), "true false true")
	r.says(0, "1 hour of text accepted", "accept", "text", span, "--reason", "all of them")
	r.says(0, "Every hour of "+span+" in text is good.", "wait", "text", span, "--timeout", "0")
	r.says(0, (h0+4).String()+": left out (not ready)", "reject", "text", (h0+3).String()+".."+(h0+4).String(), "--reason", "test")
	r.says(2, "no hour of text is ready in 2020-01-01", "reject", "text", "2020-01-01", "--reason", "test")
}

func TestAWrongConfigurationIsRefusedAtSIGHUP(t *testing.T) {
	r := newRig(t, 1)
	hosts := make(fleet, 1)
	r.send(hosts.records(at(h0, 0), at(h0, 62))...)
	daemon := r.start()
	r.good(h0, 360)
	for _, wrong := range []string{", retension: 1d", ", path: 'other/${YEAR}${MONTH}${DAY}${HOUR}'"} {
		r.source = wrong
		daemon.reload("the configuration is refused, and the old one stays in force")
		equal(t, "the last reload", daemon.metric("hourgate_config_last_reload_successful"), 0)
	}
	r.source = ""
	daemon.reload("has not changed")
	equal(t, "the last reload", daemon.metric("hourgate_config_last_reload_successful"), 1)

	r.extra = "loaders: [{name: refine, type: refine}]"
	daemon.reload("configuration reloaded")
	r.send(hosts.records(at(h0, 62), at(h0, 122))...)
	r.load("refine", h0+1, wire.LoadSucceeded, 1)
	equal(t, "the same address answers", daemon.metric("hourgate_config_last_reload_successful"), 1)
	daemon.stop()
	r.noEventRepeats()
}

func TestWaitForSeveralSources(t *testing.T) {
	r := newRig(t, 1)
	other := r.topic + "_upload"
	_, err := r.admin.CreateTopic(t.Context(), 1, -1, nil, other)
	must(t, err)
	r.extra = "  - {name: upload, topics: [" + other + "], readiness: " + quick + "}"
	values := make(fleet, 1).records(at(h0, 0), at(h0, 62))
	r.send(values...)
	r.start()
	r.good(h0, 360)
	r.says(1, "Timed out: upload "+h0.String()+" is not ready", "wait", "text,upload", h0.String(), "--timeout", "0")
	r.says(2, `there is no source "misc"`, "wait", "text,misc", h0.String())
	upload := *r
	upload.topic = other
	upload.send(values...)
	r.says(0, `"reached":true}`, "wait", "text,upload", h0.String(), "--timeout", "1m", "--json")
}

func TestHoursWhoseManifestsAreDeletedNeedSomebody(t *testing.T) {
	r := newRig(t, 1)
	r.send(make(fleet, 1).records(at(h0, 0), at(h0+3, 62))...)
	r.start()
	r.good(h0+3, 360)
	r.takesCommands()
	lost := hour.Span{First: h0 + 1, Last: h0 + 2}
	for h := range lost.All() {
		must(t, r.store.RemoveAll(r.names.Manifest(h, 1)))
	}
	r.says(1, "hourgate recheck text "+lost.String(), "status", "--bad")
	r.says(0, "its manifests are gone", "status", "text", lost.First.String())
	out, _ := r.cli("recheck", "text", lost.String(), "--reason", "test")
	mentions(t, out, "2 hours of text rechecked")
	out, _ = r.cli("status", "--bad")
	equal(t, "still listed in: "+out, strings.Contains(out, "are gone"), false)
}
