package loader

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/storage/fence"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/sinks/internal/launcher"
)

var errKilled = errors.New("killed")

// mortal dies just before or just after a rename, which is how every change becomes visible.
type mortal struct {
	store.Store
	steps atomic.Int64
}

func (m *mortal) Rename(from, to string) error {
	if m.steps.Add(-1) < 0 {
		return errKilled
	}
	err := store.Move(m.Store, from, to)
	if m.steps.Add(-1) < 0 {
		return errKilled
	}
	return err
}

func (m *mortal) RemoveAll(name string) error {
	if m.steps.Load() < 0 {
		return errKilled
	}
	return m.Store.RemoveAll(name)
}

// The story is a reload whose first attempt fails.
func TestDeathAtEveryStep(t *testing.T) {
	for step, died := int64(0), true; died && !t.Failed(); step++ {
		died = false
		t.Run(fmt.Sprint(step), func(t *testing.T) {
			w := newWorld(t)
			w.write(noon, 1, 1, event.Good)
			check(w.replay(w.instance(w.succeed)))
			w.write(noon, 2, 2, event.Good)
			launch := func(ctx context.Context, job launcher.Job, watch launcher.Watch) (launcher.Result, error) {
				if w.receiptOf("refine", noon).Failures == 0 {
					return launcher.Result{}, errors.New("no")
				}
				return w.succeed(ctx, job, watch)
			}

			doomed, disk := w.instance(launch), &mortal{Store: w.Store}
			disk.steps.Store(step)
			doomed.env.Store = disk
			err := w.replay(doomed)
			if died = errors.Is(err, errKilled); !died && (err != nil || step == 0) {
				t.Fatalf("got %v", err)
			}
			if files := w.list(w.Names.InTable(layout.RefinedTable, noon)); files != nil && (len(files) != 2 || files[0] != "_SUCCESS") {
				t.Errorf("half-written output: %q", files)
			}

			must(fence.Claim(w.Store, w.Names.Fences(role.Sinks)))
			if files := w.list(w.Names.InTable(layout.RefinedTable, noon)); len(files) != 2 {
				t.Errorf("the next owner finds neither the old output nor the new: %q", files)
			}

			check(w.replay(w.instance(launch)))
			w.wantOutput(noon, "_SUCCESS", "r2")
			var want []string
			var outcomes []wire.LoadState
			for _, a := range w.await(noon, 2, wire.LoadSucceeded).Attempts {
				if a.State != wire.LoadInterrupted {
					outcomes = append(outcomes, a.State)
					want = append(want, fmt.Sprintf("T12/%d/load-%s/refine/%d", a.Revision, a.State, a.Number))
				}
			}
			if !slices.Equal(outcomes, []wire.LoadState{wire.LoadSucceeded, wire.LoadFailed, wire.LoadSucceeded}) {
				t.Errorf("got attempts %q", outcomes)
			}
			w.wantEvents(want...)
			if left := w.list(w.Names.LoadWork()); left != nil {
				t.Errorf("work folders are left: %q", left)
			}
		})
	}
}

func TestAPausedOwnerCannotReplaceNewerOutput(t *testing.T) {
	w := newWorld(t)
	w.write(noon, 1, 1, event.Good)
	paused := w.instance(func(ctx context.Context, job launcher.Job, watch launcher.Watch) (launcher.Result, error) {
		w.write(noon, 2, 2, event.Good)
		check(w.replay(w.instance(w.succeed)))
		check(w.Store.MkdirAll(job.Dir)) // The successor swept it, and a job may make it again.
		return w.succeed(ctx, job, watch)
	})
	if err := w.replay(paused); !errors.Is(err, fence.ErrLost) {
		t.Errorf("got %v", err)
	}
	w.wantOutput(noon, "_SUCCESS", "r2")
	w.await(noon, 2, wire.LoadSucceeded)
	w.wantEvents("T12/2/load-succeeded/refine/1")
}

// refusing fails the first rename to a folder.
type refusing struct {
	store.Store
	folder  string
	refused atomic.Bool
}

func (r *refusing) Rename(from, to string) error {
	if to == r.folder && !r.refused.Swap(true) {
		return fs.ErrPermission
	}
	return store.Move(r.Store, from, to)
}

func TestAReloadThatCannotBePublishedLeavesTheOldOutput(t *testing.T) {
	w := newWorld(t)
	w.Config.Loaders[0].Retries = 0
	w.write(noon, 1, 1, event.Good)
	check(w.replay(w.instance(w.succeed)))
	w.write(noon, 2, 2, event.Good)
	l := w.instance(w.succeed)
	l.env.Store = &refusing{Store: w.Store, folder: w.Names.InTable(layout.RefinedTable, noon)}
	check(w.replay(l))
	w.await(noon, 2, wire.LoadFailed)
	w.wantOutput(noon, "_SUCCESS", "r1")
}
