package loader

import (
	"slices"
	"testing"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

func rerunOf(h hour.Hour) *wire.Rerun { return &wire.Rerun{Loader: "refine", First: h, Last: h} }

func (w *world) rerun(id string, h hour.Hour) {
	c := &wire.Command{ID: id, Cause: wire.Cause{Kind: wire.Reload}, Rerun: rerunOf(h)}
	check(w.Kafka.Tell(w.Context(), w.Names.CommitsTopic(), &wire.Message{Command: c}))
}

// awaitReruns waits for the last id, and then wants exactly these to have been queued.
func (w *world) awaitReruns(ids ...string) {
	w.Helper()
	var got []string
	testenv.Eventually(w.T, "the reruns", func() bool {
		got = must(store.Load[progress](w.Store, w.Names.LoadProgress())).Reruns
		return slices.Contains(got, ids[len(ids)-1])
	})
	if !slices.Equal(got, ids) {
		w.Errorf("queued %q, want %q", got, ids)
	}
}

func TestARerunNeedsNoGateAndIsDoneOnce(t *testing.T) {
	w := newWorld(t)
	w.write(noon, 1, 1, event.Good)
	stop := w.follow(w.instance(w.succeed))
	w.await(noon, 1, wire.LoadSucceeded)
	w.rerun("first", noon)
	w.wantEvents("T12/1/load-succeeded/refine/1", "T12/1/load-succeeded/refine/2")
	stop()

	w.rerun("while stopped", noon)
	w.follow(w.instance(w.succeed))
	w.awaitReruns("first", "while stopped")
	w.wantEvents("T12/1/load-succeeded/refine/1", "T12/1/load-succeeded/refine/2", "T12/1/load-succeeded/refine/3")
}

func TestAProgressWithNoPositionGoesOnFromTheGate(t *testing.T) {
	w := newWorld(t)
	for _, id := range []string{"forgotten", "done", "in the status", "unread"} {
		w.rerun(id, noon)
	}
	check(w.gate.Write(w.Names.LoadProgress(), wire.Marshal(wire.LoadProgress{First: map[string]hour.Hour{"refine": noon}, Reruns: []string{"done"}})))
	check(w.gate.Write(w.Names.Cursors(), wire.Marshal(wire.Cursors{Commits: wire.CommitsPosition{Position: wire.Position{Offset: 3}}})))
	outcomes := []wire.Outcome{{ID: "done", Rerun: rerunOf(noon)}, {ID: "in the status", Rerun: rerunOf(noon)}}
	check(w.gate.Write(w.Names.Status(), wire.Marshal(wire.Status{Outcomes: outcomes})))
	w.follow(w.instance(w.succeed))
	w.awaitReruns("done", "in the status", "unread")
}
