package loader

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/sinks/internal/launcher"
)

func TestLoadsWhenTheGoodFilesChange(t *testing.T) {
	w := newWorld(t)
	w.follow(w.instance(w.succeed))
	w.tell(noon, 1, 1, event.Good)
	w.await(noon, 1, wire.LoadSucceeded)
	w.wantOutput(noon, "_SUCCESS", "r1")

	w.tell(noon, 2, 1, event.Good) // The same files.
	w.tell(noon+1, 1, 1, event.Bad)
	w.tell(noon+2, 1, 1, event.Pending)
	w.tell(noon+3, 1, 1, event.Good)
	w.await(noon+3, 1, wire.LoadSucceeded)
	w.tell(noon, 3, 2, event.Good)
	w.await(noon, 3, wire.LoadSucceeded)
	w.wantOutput(noon, "_SUCCESS", "r3")
	w.wantOutput(noon + 1)
	w.wantOutput(noon + 2)
	w.wantEvents("T12/1/load-succeeded/refine/1", "T15/1/load-succeeded/refine/1", "T12/3/load-succeeded/refine/1")
}

func TestWhenReadyLoadsAnyVerdict(t *testing.T) {
	w := newWorld(t)
	w.Config.Loaders[0].When = config.WhenReady
	w.write(noon, 1, 1, event.Bad)
	w.write(noon+1, 1, 1, event.Pending)
	check(w.replay(w.instance(w.succeed)))
	w.wantOutput(noon, "_SUCCESS", "r1")
	w.wantOutput(noon+1, "_SUCCESS", "r1")
}

func TestAnHourThatTurnsBadLosesItsFlagUntilItIsGoodAgain(t *testing.T) {
	w := newWorld(t)
	w.follow(w.instance(w.succeed))
	w.tell(noon, 1, 1, event.Good)
	w.await(noon, 1, wire.LoadSucceeded)
	w.write(noon, 2, 1, event.Bad) // Missed, and hidden behind a revision that has no verdict yet.
	w.tell(noon, 3, 1, event.Pending)
	w.await(noon, 1, wire.LoadWithdrawn)
	w.wantOutput(noon, "r1")
	w.tell(noon, 3, 1, event.Good)
	w.await(noon, 3, wire.LoadSucceeded)
	w.wantOutput(noon, "_SUCCESS", "r3")
}

func TestAnHourThatTurnsBadDuringItsJobIsNotPublished(t *testing.T) {
	w := newWorld(t)
	launch, release := w.held()
	w.follow(w.instance(launch))
	w.tell(noon, 1, 1, event.Good)
	w.await(noon, 1, wire.LoadRunning)
	w.tell(noon, 2, 1, event.Bad) // The event kills the job.
	w.await(noon, 1, wire.LoadWithdrawn)

	w.tell(noon+1, 1, 1, event.Good)
	w.await(noon+1, 1, wire.LoadRunning)
	w.write(noon+1, 2, 1, event.Bad) // Only the look before publishing can find this.
	release <- struct{}{}
	w.await(noon+1, 1, wire.LoadWithdrawn)
	w.wantOutput(noon)
	w.wantOutput(noon + 1)
	w.wantEvents()
	if left := w.list(w.Names.LoadWork()); left != nil {
		t.Errorf("work folders are left: %q", left)
	}
}

func TestRevisionsDuringAJobBecomeOneReload(t *testing.T) {
	w := newWorld(t)
	launch, release := w.held()
	w.follow(w.instance(launch))
	w.tell(noon, 1, 1, event.Good)
	w.await(noon, 1, wire.LoadRunning)
	w.tell(noon, 2, 2, event.Good)
	w.tell(noon, 3, 3, event.Good)
	release <- struct{}{}
	release <- struct{}{}
	w.wantEvents("T12/1/load-succeeded/refine/1", "T12/3/load-succeeded/refine/1")
	w.wantOutput(noon, "_SUCCESS", "r3")
}

func TestRetriesEndAndTheNextRevisionStartsAfresh(t *testing.T) {
	w := newWorld(t)
	w.Config.Loaders[0].Retries = 1
	fail := func(context.Context, launcher.Job, launcher.Watch) (launcher.Result, error) {
		return launcher.Result{}, errors.New("disk full")
	}
	w.write(noon, 1, 1, event.Good)
	check(w.replay(w.instance(fail)))
	if r := w.await(noon, 1, wire.LoadFailed); len(r.Attempts) != 2 || r.Last().Error != "disk full" || w.loadEvents()[1].Data.Error != "disk full" {
		t.Errorf("got %+v", r)
	}
	l := w.instance(w.succeed)
	w.follow(l)
	w.awaitGauge(l, "hourgate_loads_failed", 1)
	w.tell(noon, 2, 1, event.Good)
	w.wantEvents("T12/1/load-failed/refine/1", "T12/1/load-failed/refine/2", "T12/2/load-succeeded/refine/1")
	w.awaitGauge(l, "hourgate_loads_failed", 0)
}

func TestBackoffSurvivesARestart(t *testing.T) {
	w := newWorld(t)
	w.write(noon, 1, 1, event.Good)
	first := w.instance(func(context.Context, launcher.Job, launcher.Watch) (launcher.Result, error) {
		return launcher.Result{}, errors.New("no")
	})
	first.pace.firstRetry, first.pace.longestRetry = time.Hour, time.Hour
	stop := w.follow(first)
	w.await(noon, 1, wire.LoadRetrying)
	stop()
	second := w.instance(w.succeed)
	w.follow(second)
	w.awaitGauge(second, "hourgate_loads_waiting", 1)
	w.wantEvents("T12/1/load-failed/refine/1")

	env := w.Env
	env.Metrics = prometheus.NewRegistry()
	live := New(&env, nil).pace
	for failures, want := range map[int]time.Duration{1: 30 * time.Second, 3: 2 * time.Minute, 1000: 30 * time.Minute} {
		if got := live.retryAfter(failures); got != want {
			t.Errorf("after %d failures: %s, want %s", failures, got, want)
		}
	}
}

func TestConcurrencyAndHandOver(t *testing.T) {
	w := newWorld(t)
	w.Config.Loaders[0].Retries = 0
	for _, h := range []hour.Hour{0, 1, 2, 3, 500} { // Most are far behind the reopen window.
		w.write(noon+h, 1, 1, event.Good)
	}
	launch, _ := w.held()
	l := w.instance(launch)
	stop := w.follow(l)
	w.awaitGauge(l, "hourgate_loads_waiting", 3)
	w.await(noon+1, 1, wire.LoadRunning)
	stop()

	w.follow(w.instance(w.succeed))
	w.await(noon+3, 1, wire.LoadSucceeded)
	w.await(noon+500, 1, wire.LoadSucceeded)
	if r := w.await(noon, 1, wire.LoadSucceeded); len(r.Attempts) != 2 || r.Attempts[0].State != wire.LoadInterrupted {
		t.Errorf("got %+v", r.Attempts)
	}
}

func TestWhatHappenedWhileNobodyRan(t *testing.T) {
	w := newWorld(t)
	w.write(noon, 1, 1, event.Good)
	w.write(noon+500, 1, 1, event.Good)
	check(w.replay(w.instance(w.succeed)))
	stop := w.follow(w.instance(w.succeed))
	testenv.Eventually(t, "scans to pass over the old hour", func() bool {
		p := must(store.Load[progress](w.Store, w.Names.LoadProgress()))
		return p != nil && p.Scan == noon+500-7*24
	})
	stop()

	w.tell(noon, 2, 1, event.Bad)
	w.write(noon+501, 1, 1, event.Good)
	w.Config.Loaders = append(w.Config.Loaders, config.DefaultLoader("added", "other"))
	w.follow(w.instance(w.succeed))
	w.await(noon, 1, wire.LoadWithdrawn)
	w.await(noon+501, 1, wire.LoadSucceeded)
	if w.receiptOf("added", noon+501) == nil || w.receiptOf("added", noon+500) != nil {
		t.Error("an added loader should start at the latest ready hour")
	}
}

func TestScansMakeUpForLostEvents(t *testing.T) {
	w := newWorld(t)
	w.write(noon, 1, 1, event.Good)
	l := w.instance(w.succeed)
	l.pace.scan = 20 * time.Millisecond
	w.follow(l)
	w.await(noon, 1, wire.LoadSucceeded)
	w.write(noon+1, 1, 1, event.Good)
	w.await(noon+1, 1, wire.LoadSucceeded)
}

func TestAnUnreadableHourIsReportedAndHoldsUpNoOther(t *testing.T) {
	w := newWorld(t)
	check(w.gate.Write(w.Names.Manifest(noon, 1), []byte("{")))
	w.write(noon+1, 1, 1, event.Good)
	w.follow(w.instance(w.succeed))
	w.await(noon+1, 1, wire.LoadSucceeded)
	if problems := w.Health.Problems(); len(problems) != 1 || !strings.Contains(problems[0], "2026-03-01T12.1.json") {
		t.Errorf("got %q", problems)
	}
	w.write(noon, 1, 1, event.Good)
	w.await(noon, 1, wire.LoadSucceeded)
	testenv.Eventually(t, "recovery", func() bool { return w.Health.Problems() == nil })
}
