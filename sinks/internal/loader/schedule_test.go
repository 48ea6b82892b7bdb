package loader

import (
	"context"
	"fmt"
	"path"
	"slices"
	"testing"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/sinks/internal/launcher"
)

func (w *world) awaitLoader(loader string, h hour.Hour, state wire.LoadState, attempts int) {
	w.Helper()
	testenv.Eventually(w.T, fmt.Sprintf("%s to be %s for %s after %d attempts", loader, state, h, attempts), func() bool {
		r := w.receiptOf(loader, h)
		return r != nil && r.State == state && len(r.Attempts) == attempts
	})
}

func TestADayIsLoadedOnceAllItsHoursAreAndWithdrawnIfOneTurnsBad(t *testing.T) {
	w, day := newWorld(t), noon.Day()
	daily := config.DefaultLoader("daily", config.Command)
	daily.Every, daily.After, daily.Output = config.EveryDay, []string{"refine"}, "daily/${YEAR}${MONTH}${DAY}"
	w.Config.Loaders = append([]config.Loader{daily}, w.Config.Loaders...)
	for h := range day.All() {
		if h != noon {
			w.write(h, 1, 1, event.Good)
		}
	}
	w.write(noon, 1, 1, event.Bad)
	w.follow(w.instance(func(ctx context.Context, job launcher.Job, watch launcher.Watch) (launcher.Result, error) {
		if job.Loader.Name == "refine" {
			return w.succeed(ctx, job, watch)
		}
		for h := range day.All() {
			if r := w.receiptOf("refine", h); r == nil || r.State != wire.LoadSucceeded {
				t.Errorf("the day began before %s was refined", h)
			}
		}
		return launcher.Result{}, store.WriteFile(w.Store, path.Join(job.Dir, fmt.Sprint(len(job.Manifest.Files), " files")), nil)
	}))
	holds := func(want ...string) {
		t.Helper()
		if got := w.list("daily/20260301"); !slices.Equal(got, want) {
			t.Errorf("the day holds %q, want %q", got, want)
		}
	}
	w.await(day.Last, 1, wire.LoadSucceeded)
	holds()
	w.tell(noon, 2, 1, event.Good)
	w.awaitLoader("daily", day.Last, wire.LoadSucceeded, 1)
	holds("24 files", "_SUCCESS")
	w.tell(noon+1, 2, 1, event.Good) // The same files.
	w.tell(noon, 3, 2, event.Good)
	w.awaitLoader("daily", day.Last, wire.LoadSucceeded, 2)
	holds("25 files", "_SUCCESS")
	w.tell(day.First, 2, 1, event.Bad)
	w.awaitLoader("daily", day.Last, wire.LoadWithdrawn, 2)
	holds("25 files")
	w.tell(day.First, 3, 1, event.Good)
	w.awaitLoader("daily", day.Last, wire.LoadSucceeded, 3)
	holds("25 files", "_SUCCESS")
}

func TestSinceSetsTheFirstHourAndBackfillsWhenItMovesBack(t *testing.T) {
	w := newWorld(t)
	hours := []hour.Hour{noon - 2*hour.Week, noon - hour.Week - 48, noon}
	for _, h := range hours {
		w.write(h, 1, 1, event.Good)
	}
	for first := 2; first > 0; first-- {
		w.Config.Loaders[0].Since = &hours[first]
		check(w.replay(w.instance(w.succeed)))
		for i, h := range hours {
			if loaded := w.receiptOf("refine", h) != nil; loaded != (i >= first) {
				t.Errorf("since %s: %s is loaded: %v", hours[first], h, loaded)
			}
		}
	}
}

func TestARenamedLoaderGoesOnWithTheSameOutput(t *testing.T) {
	w := newWorld(t)
	w.write(noon, 1, 1, event.Good)
	check(w.replay(w.instance(w.succeed)))
	w.Config.Loaders[0].Name = "renamed"
	w.write(noon, 2, 1, event.Bad)
	w.write(noon+1, 1, 1, event.Good)
	w.write(noon+2, 1, 1, event.Good)
	check(w.replay(w.instance(w.succeed)))
	w.wantOutput(noon, "r1")
	w.wantOutput(noon+1, "_SUCCESS", "r1")
}

func TestRetentionDeletesOldLoadsAndARerunCanBringThemBack(t *testing.T) {
	w, recent := newWorld(t), hour.Of(time.Now())-2
	old := recent - 48
	w.write(old, 1, 1, event.Good)
	w.write(recent, 1, 1, event.Good)
	check(w.replay(w.instance(w.succeed)))
	logs := path.Dir(w.Names.LoadLog("refine", old, 1, 1))
	for attempts := 1; attempts <= 2; attempts++ {
		if len(w.list(logs)) != 1 {
			t.Fatalf("the logs are %q", w.list(logs))
		}
		w.Config.Loaders[0].Retention = 24 * time.Hour
		stop := w.follow(w.instance(w.succeed))
		w.awaitLoader("refine", old, wire.LoadPurged, attempts)
		stop()
		w.wantOutput(old)
		w.wantOutput(recent, "_SUCCESS", "r1")
		if left := w.list(logs); left != nil {
			t.Errorf("logs are left: %q", left)
		}

		w.Config.Loaders[0].Retention = 0
		stop = w.follow(w.instance(w.succeed))
		w.rerun(fmt.Sprint(attempts), old)
		w.awaitLoader("refine", old, wire.LoadSucceeded, attempts+1)
		stop()
		w.wantOutput(old, "_SUCCESS", "r1")
	}
}

func TestAPurgeSparesTheHoursThatLieInARemovedLoadersDay(t *testing.T) {
	w := newWorld(t)
	for h := range noon.Day().All() {
		w.write(h, 1, 1, event.Good)
	}
	daily := config.DefaultLoader("daily", config.Command)
	daily.Every, daily.Output = config.EveryDay, "out/${YEAR}${MONTH}${DAY}"
	hourly := config.DefaultLoader("hourly", config.Command)
	hourly.Since, hourly.Output = new(noon+10), daily.Output+"/${HOUR}"
	for _, l := range []config.Loader{daily, hourly} {
		w.Config.Loaders = []config.Loader{l}
		check(w.replay(w.instance(w.succeed)))
	}
	check(w.gate.Write(w.Names.Status(), wire.Marshal(wire.Status{PurgedByHand: hour.SpansOf(noon + 10)})))
	w.follow(w.instance(w.succeed))
	w.awaitLoader("daily", noon+11, wire.LoadPurged, 1)
	w.awaitLoader("hourly", noon+10, wire.LoadPurged, 1)
	if left := w.list("out/20260301"); !slices.Equal(left, []string{"23"}) {
		t.Errorf("the day's folder holds %q", left)
	}
}
