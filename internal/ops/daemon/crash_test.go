package daemon

import (
	"fmt"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/hourgate/hourgate/internal/ops/verify"
)

// revision is what a run with no mishap does for one delivery.
type revision struct{ steps, outcome []string }

func cleanRun(t *testing.T) (revisions [3]revision) {
	w := newWorld(t)
	for i := range revisions {
		w.deliver()
		revisions[i] = revision{steps: w.finish(), outcome: w.outcome()}
	}
	var ids []string
	for _, e := range w.events {
		ids = append(ids, e.ID[len("text/2024-03-01T14/"):])
	}
	w.expect("the events", ids, []string{"1/partition-ready", "1/partition-good", "2/partition-ready", "2/partition-bad", "3/partition-ready", "3/partition-good"})
	return revisions
}

// atEveryStep runs a test for each step of the first two revisions, once the mishap has struck there.
func atEveryStep(t *testing.T, clean [3]revision, m mishap, test func(w *world, f *fate)) {
	var group errgroup.Group
	group.SetLimit(24) // They mostly wait.
	for before, r := range clean[:2] {
		for at, name := range r.steps {
			// In storage only a rename has an effect that an error can hide. Other errors come to a death.
			if !ofKafka(name) && (m == lostRequest || m == lostReply && name != "Rename") {
				continue
			}
			group.Go(func() error {
				t.Run(fmt.Sprintf("%s/revision %d/%d %s", m, before+1, at, name), func(t *testing.T) {
					w, f := newWorld(t), newFate(m, at)
					for range before {
						w.deliver()
						w.must(w.open().Replay(t.Context(), func(string) {}))
					}
					w.deliver()
					w.start(f)
					select {
					case <-f.struck:
					case <-f.ended:
					}
					if got, want := f.soFar(), r.steps[:at+1]; !slices.Equal(got, want) {
						t.Errorf("the steps were %v, and those of a clean run %v", got, want)
					}
					test(w, f)
				})
				return nil
			})
		}
	}
	_ = group.Wait()
}

func TestSuccessorFinishesAfterAMishapAtAnyStep(t *testing.T) {
	clean := cleanRun(t)
	for _, m := range []mishap{death, lostRequest, lostReply} {
		atEveryStep(t, clean, m, func(w *world, f *fate) {
			<-f.ended
			w.finish()
			w.expect("the outcome", w.outcome(), clean[w.revision-1].outcome)
		})
	}
}

func TestInstancePausedAtAnyStepChangesNothingOnWaking(t *testing.T) {
	clean := cleanRun(t)
	atEveryStep(t, clean, pause, func(w *world, f *fate) {
		var before []string
		func() {
			defer func() {
				close(f.wake)
				<-f.ended
			}()
			w.finish()
			w.deliver()
			w.finish()
			w.expect("the successor's outcome", w.outcome(), clean[w.revision-1].outcome)
			before = w.published()
		}()
		w.expect("what is published", w.published(), before)
	})
}

func TestVerifyRaisesNoAlarmAtAnyStep(t *testing.T) {
	w, states := newWorld(t), map[verify.State]int{}
	w.watch = func() {
		results, err := verify.Run(t.Context(), w.Catalog, &w.config.Sources[0], theHour, theHour)
		if err != nil {
			t.Error(err)
			return
		}
		for _, problem := range results[0].Problems {
			t.Error(problem)
		}
		states[results[0].State]++
	}
	for range 3 {
		w.deliver()
		w.finish()
	}
	if states[verify.NotReady] == 0 || states[verify.Sound] == 0 {
		t.Errorf("verify saw only %v", states)
	}
}
