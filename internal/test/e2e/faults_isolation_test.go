package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

func TestTroubleInOneSourceStopsNoOther(t *testing.T) { troubleInOneSource(newRig(t, 2)) }

func troubleInOneSource(r *rig) {
	topic, names := r.name+"_other", layout.For(r.name, new(config.DefaultSource("other")))
	_, err := r.admin.CreateTopic(r.Context(), 1, -1, nil, topic)
	must(r, err)
	r.extra = fmt.Sprintf("  - {name: other, topics: [%s], readiness: %s}", topic, quick)
	must(r, r.store.MkdirAll(names.Staging()))
	must(r, store.WriteFile(r.store, names.Checkpoint(), []byte(`{"version":99}`)))
	daemon := r.start()
	_, err = r.admin.DeleteTopic(r.Context(), topic)
	must(r, err)
	testenv.Eventually(r, "/readyz names both troubles", func() bool {
		code, page := daemon.get("/readyz")
		return code == http.StatusServiceUnavailable && strings.Contains(page, "source other, gate") && strings.Contains(page, topic)
	})
	hosts := make(fleet, 2)
	values := hosts.records(at(h0, 0), at(h0, 62))
	r.send(values...)
	r.wholeHours(1, hosts, values)
	_, page := daemon.get("/readyz")
	equal(r, "text is blamed", strings.Contains(page, "source text"), false)
}

// A pipe in the place of a segment hangs the job that reads it, and shows whether that job lives.
func TestHungJobAndKilledDaemon(t *testing.T) {
	r := newRig(t, 1)
	r.extra = "loaders: [{name: refine, type: refine}]"
	hosts := make(fleet, 2)
	values := hosts.records(at(h0, 0), at(h0, 122))
	r.send(values[:800]...)
	daemon := r.start("--roles", "consumer,gate")
	segment := filepath.Join(r.root, r.good(h0, 720).Files[0].Name)
	daemon.stop()
	kept, pipe := filepath.Join(t.TempDir(), "segment"), filepath.Join(t.TempDir(), "pipe")
	must(t, os.Rename(segment, kept))
	must(t, syscall.Mkfifo(pipe, 0o600))
	must(t, os.Link(pipe, segment))
	openPipe := func() (*os.File, error) { return os.OpenFile(pipe, os.O_WRONLY|syscall.O_NONBLOCK, 0) }

	daemon = r.start()
	testenv.Eventually(r, "the job reads", func() bool {
		held, err := openPipe()
		if err == nil {
			t.Cleanup(func() { _ = held.Close() })
		}
		return err == nil
	})
	r.send(values[800:]...)
	r.good(h0+1, 720)
	testenv.Eventually(r, "the next hour is loaded", func() bool { return strings.Contains(announced(r.events(0)), "1/1/load-succeeded") })
	daemon.kill()
	testenv.Eventually(r, "the job has died with its daemon", func() bool {
		probe, err := openPipe()
		if err == nil {
			must(t, probe.Close())
		}
		return errors.Is(err, syscall.ENXIO)
	})
	equal(t, "the hung job has output", r.exists(r.names.InTable(layout.RefinedTable, h0)), false)

	must(t, os.Rename(kept, segment))
	r.start()
	events := r.events(6)
	equal(t, "events", len(events), 6)
	equal(t, "the last event", events[5].Type, event.LoadSucceeded)
	receipt, err := r.catalog.Receipt("refine", h0)
	must(t, err)
	equal(t, "rows", receipt.Last().Counts["rows"], 720)
	equal(t, "refined", r.refined(h0), true)
	r.landedOnce(values[:1440])
}
