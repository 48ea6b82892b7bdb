package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

// ownerGauges returns what only the owner of the source's gate or loaders may report, less the prefix.
func (i *instance) ownerGauges() map[string]float64 {
	gauges := map[string]float64{}
	_, page := i.get("/metrics")
	for line := range strings.Lines(page) {
		name, labelsAndValue, _ := strings.Cut(line, "{")
		if name, ours := strings.CutPrefix(name, "hourgate_"); ours && ownerGauge.MatchString(name) {
			value, err := strconv.ParseFloat(strings.Fields(labelsAndValue)[1], 64)
			must(i.rig, err)
			gauges[name] += value
		}
	}
	return gauges
}

var ownerGauge = regexp.MustCompile(`^(last_(hour|ready|good|loaded)_|next_hour_|configured_|bad_|loads_)`)

// gaugesAre waits until the instances together report exactly these gauges, each once.
func (r *rig) gaugesAre(what string, want map[string]float64, instances ...*instance) {
	r.Helper()
	var last map[string]float64
	defer func() {
		if r.Failed() {
			r.Logf("gauges: got %v, want %v", last, want)
		}
	}()
	testenv.Eventually(r, what, func() bool {
		last = map[string]float64{}
		samples, owners := 0, 0.0
		for _, i := range instances {
			gauges := i.ownerGauges()
			maps.Copy(last, gauges)
			samples += len(gauges)
			owners += i.metric("hourgate_gate_owner")
		}
		return maps.Equal(last, want) && samples == len(want) && owners == 1
	})
}

func TestMetricsFollowTheSourceBetweenInstances(t *testing.T) {
	r := newRig(t, 2)
	r.extra = `loaders: [{name: copy, type: command, command: ["true"]}]`
	hosts := make(fleet, 4)
	r.send(hosts.records(at(h0, 0), at(h0, 120))...)
	r.send(hosts[:3].records(at(h0, 120), at(h0, 200))...)
	first := r.start()
	want := map[string]float64{
		"configured_loaders": 1, "bad_verdicts": 0,
		"next_hour_due_timestamp_seconds":    float64(at(h0+4, 15).Unix() + 30),
		"last_ready_hour_timestamp_seconds":  float64((h0 + 2).Start()),
		"last_good_hour_timestamp_seconds":   float64((h0 + 2).Start()),
		"last_loaded_hour_timestamp_seconds": float64((h0 + 2).Start()),
		"last_hour_records":                  1080, "last_hour_silent_hosts": 1, "last_hour_missing_ratio": 0,
		"loads_running": 0, "loads_waiting": 0, "loads_failed": 0,
	}
	r.gaugesAre("three hours are loaded", want, first)

	// Late requests that are bad turn the oldest hour bad, and the last hour's figures stay.
	var late []string
	for n := range uint64(100) {
		late = append(late, strings.Replace(record(0, 1e6+n, at(h0, 30).Format(time.RFC3339)), `"GET"`, `"<BADREQ>","server_pid":7`, 1))
	}
	r.send(late...)
	equal(t, "the revision's verdict", r.verdict(h0, 2).Verdict(), event.Bad)
	want["bad_verdicts"] = 1
	r.gaugesAre("an older hour is bad", want, first)

	second := r.start()
	r.shared(2)
	r.gaugesAre("nothing is doubled", want, first, second)

	// A frozen owner loses the source, and wakes with its gauges still in memory.
	owner, other := first, second
	if second.metric("hourgate_gate_owner") == 1 {
		owner, other = second, first
	}
	owner.signal(syscall.SIGSTOP)
	r.gaugesAre("the other instance shows the same", want, other)
	owner.signal(syscall.SIGCONT)
	r.gaugesAre("nothing is left behind", want, owner, other)

	r.says(0, "", "reject", "text", (h0 + 2).String(), "--reason", "a drill")
	want["last_good_hour_timestamp_seconds"] = float64((h0 + 1).Start())
	want["last_loaded_hour_timestamp_seconds"] = float64((h0 + 1).Start())
	r.gaugesAre("a rejected hour is neither good nor undecided", want, owner, other)

	owner.stop()
	other.stop()
	r.gaugesAre("a restart changes nothing", want, r.start())
}

func TestAFirstHourIsDueEvenIfNoneGetsReady(t *testing.T) {
	r := newRig(t, 1)
	before := hour.Of(time.Now())
	daemon := r.start("--roles", "gate")
	testenv.Eventually(t, "the gate owns the source", func() bool { return daemon.metric("hourgate_gate_owner") == 1 })
	dueAfter := func(h hour.Hour) float64 { return float64(at(h+1, 15).Unix() + 30) }
	due := daemon.metric("hourgate_next_hour_due_timestamp_seconds")
	equal(t, "due after the hour of the start", slices.Contains([]float64{dueAfter(before), dueAfter(hour.Of(time.Now()))}, due), true)
	equal(t, "last ready hour", daemon.metric("hourgate_last_ready_hour_timestamp_seconds"), -1)
}

func TestATinyBaselineGivesNoDriftMetric(t *testing.T) {
	r := newRig(t, 1)
	r.lastWeekHad(100, h0)
	r.send(make(fleet, 3).records(at(h0, 0), at(h0, 62))...)
	daemon := r.start()
	equal(t, "percent_change", *r.good(h0, 1080).Stats.PercentChange, 980)
	testenv.Eventually(t, "the hour is in the metrics", func() bool { return daemon.metric("hourgate_last_hour_records") == 1080 })
	equal(t, "drift", daemon.metric("hourgate_last_hour_week_over_week_ratio"), -1)
}

// lastWeekHad imports a baseline for an hour.
func (r *rig) lastWeekHad(records int, h hour.Hour) {
	name := filepath.Join(r.TempDir(), "past.csv")
	must(r, os.WriteFile(name, fmt.Appendf(nil, "hour,count_actual\n%s,%d\n", h-hour.Week, records), 0o600))
	r.says(0, "Imported 1 hour", "history", "import", "text", name)
}
