package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hourgate/hourgate/internal/test/testenv"
)

// These tests follow the advice of docs/runbooks.md on instances, loaders, webhooks and importers.

// hook starts a receiver that counts what is posted to /events, and answers 404 elsewhere.
func (r *rig) hook() (url string, received *atomic.Int64) {
	received = new(atomic.Int64)
	routes := http.NewServeMux()
	routes.HandleFunc("POST /events", func(http.ResponseWriter, *http.Request) { received.Add(1) })
	server := httptest.NewServer(routes)
	r.Cleanup(server.Close)
	return server.URL, received
}

func TestEachMissingRoleCatchesUpWhenItIsStarted(t *testing.T) {
	r := newRig(t, 1)
	url, received := r.hook()
	r.extra = withRefine + fmt.Sprintf("\nwebhooks: [{name: hook, url: %s/events, types: [partition-good]}]", url)
	hosts := make(fleet, 1)
	r.send(hosts.records(at(h0, 0), at(h0, 62))...)
	whole := r.start()
	r.refinedRows(h0, 1)
	testenv.Eventually(r, "the first event is delivered", func() bool { return received.Load() == 1 })
	whole.metricBecomes("hourgate_webhook_oldest_undelivered_timestamp_seconds", -1)
	whole.stop()

	r.send(hosts.records(at(h0, 62), at(h0, 182))...)
	gate := r.start("--roles", "gate")
	gate.metricBecomes("hourgate_gate_owner", 1)
	r.statusSays(h0+1, "partition "+r.topic+"/0")
	r.start("--roles", "consumer")
	r.good(h0+2, 360)
	equal(t, "loaded with no sinks role", r.refined(h0+1), false)

	r.start("--roles", "sinks").metricBecomes("hourgate_webhook_owner", 1)
	equal(t, "rows of the hours that were missed", r.refinedRows(h0+1, 1)+r.refinedRows(h0+2, 1), 720)
	testenv.Eventually(r, "the missed events are delivered", func() bool { return received.Load() >= 3 })
	equal(t, "deliveries", received.Load(), 3)
}

func TestAWebhookGoesOnWhenItsURLIsCorrected(t *testing.T) {
	r := newRig(t, 1)
	url, received := r.hook()
	r.extra = fmt.Sprintf("webhooks: [{name: hook, url: %s/wrong}]", url)
	daemon := r.start()
	r.send(make(fleet, 1).records(at(h0, 0), at(h0, 62))...)
	testenv.Eventually(r, "the log has the webhook's name and the receiver's status", func() bool {
		for line := range strings.Lines(daemon.log()) {
			if strings.Contains(line, "webhook=hook") && strings.Contains(line, "404 Not Found") {
				return true
			}
		}
		return false
	})
	daemon.stop()

	r.extra = fmt.Sprintf("webhooks: [{name: hook, url: %s/events}]", url)
	r.start()
	testenv.Eventually(r, "both events are delivered", func() bool { return received.Load() == 2 })
}

func TestMoreConcurrencyEndsTheWaitForALoader(t *testing.T) {
	r := newRig(t, 1)
	release := filepath.Join(t.TempDir(), "release")
	slow := object{"name": "slow", "type": "command", "concurrency": 1, "command": script(`until [ -e "$1" ]; do sleep 0.1; done`, release)}
	r.loaders(slow)
	r.send(make(fleet, 1).records(at(h0, 0), at(h0+3, 2))...)
	daemon := r.start()
	daemon.metricBecomes("hourgate_loads_waiting", 2)
	daemon.kill()

	slow["concurrency"] = 3
	r.loaders(slow)
	daemon = r.start()
	daemon.metricBecomes("hourgate_loads_running", 3)
	equal(t, "waiting", daemon.metric("hourgate_loads_waiting"), 0)
	must(t, os.WriteFile(release, nil, 0o600))
	daemon.metricBecomes("hourgate_last_loaded_hour_timestamp_seconds", float64((h0 + 2).Start()))
}

func TestHoursCloseWhenTheFollowedGroupsNameIsCorrected(t *testing.T) {
	r := newRig(t, 1).oldImporter(false)
	r.send(make(fleet, 2).records(at(h0, 0), at(h0, 62))...)
	r.run()
	r.source = ", follow: {group: misspelt}"
	daemon := r.start()
	r.statusSays(h0, "group misspelt has committed no offset in partition "+r.topic+"/0")
	daemon.stop()

	r.follow("")
	r.start()
	r.good(h0, 720)
}

func TestADaemonThatCannotStartSaysWhyAndCatchesUpOnceItCan(t *testing.T) {
	r := newRig(t, 1)
	r.send(make(fleet, 1).records(at(h0, 0), at(h0, 62))...)
	must(t, os.Remove(r.root))
	must(t, os.WriteFile(r.root, nil, 0o600))
	r.says(2, "not a directory", "run")
	r.says(2, "not a directory", "config", "check", "--connect")

	must(t, os.Remove(r.root))
	must(t, os.Mkdir(r.root, 0o700))
	r.says(0, "writable", "config", "check", "--connect")
	r.start()
	r.good(h0, 360)
}
