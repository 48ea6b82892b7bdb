package loader

import (
	"context"
	"maps"
	"math"
	"path"
	"slices"
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/fence"
	"github.com/hourgate/hourgate/internal/storage/store"
)

// owner is one term of ownership. One goroutine drives it; a job's own only sends news.
// After a failed write its outcome is unknown, so the owner is closed and the next starts afresh.
type owner struct {
	*Loaders
	catalog catalog.Catalog
	fence   fence.Fence
	journal *journal
	lanes   []*lane
	stale   map[hour.Hour]bool // To be compared with their receipts.
	news    chan news
}

// lane is one loader's work. An hour is in at most one of its maps.
type lane struct {
	config.Loader
	first hour.Hour // Earlier hours are not this loader's.
	// earlierOutputs are those that it had before an edit, and that no loader has now.
	earlierOutputs []string
	running        map[hour.Hour]*job
	waiting        map[hour.Hour]time.Time // For that time, and then for room.
	gaveUp         map[hour.Hour]bool      // Only for the metrics, as is loaded.
	loaded         map[hour.Hour]bool
}

func (l *lane) room() int { return l.Concurrency - len(l.running) }

// claim fences the earlier owners, and finishes or clears away what they left.
func (l *Loaders) claim(ctx context.Context) (*owner, error) {
	env := l.env
	f, err := fence.Claim(env.Store, env.Names.Fences(role.Sinks))
	if err != nil {
		return nil, err
	}
	o := &owner{
		Loaders: l, catalog: catalog.Catalog{Store: env.Store, Names: env.Names}, fence: f,
		stale: map[hour.Hour]bool{}, news: make(chan news),
	}
	for _, c := range env.Config.LoadersOf(env.Source.Name) {
		o.lanes = append(o.lanes, &lane{
			Loader: c, first: beginning,
			running: map[hour.Hour]*job{}, waiting: map[hour.Hour]time.Time{}, gaveUp: map[hour.Hour]bool{}, loaded: map[hour.Hour]bool{},
		})
	}
	if err := o.sweep(); err != nil {
		return nil, err
	}
	if o.journal, err = openJournal(ctx, env, f); err != nil {
		return nil, err
	}
	return o, nil
}

// sweep goes through the fence, so that an owner paused here cannot delete its successor's work.
func (o *owner) sweep() error {
	work := o.env.Names.LoadWork()
	folders, err := store.ListOrNone(o.env.Store, work)
	if err != nil {
		return err
	}
	for _, folder := range folders {
		if err := o.fence.Delete(path.Join(work, folder.Name())); err != nil {
			return err
		}
	}
	return nil
}

// close kills the jobs. Their receipts still say running, which the next owner puts right.
func (o *owner) close() {
	jobs := 0
	for _, l := range o.lanes {
		for _, j := range l.running {
			j.kill()
			jobs++
		}
	}
	for jobs > 0 {
		if n := <-o.news; n.ended {
			jobs--
		}
	}
	o.journal.close()
	o.metrics.disown()
}

// step reconciles the stale hours, oldest first. One that is unread stays stale and holds up no
// other. An error ends the term.
func (o *owner) step(ctx context.Context) (unread, err error) {
	for _, l := range o.lanes {
		for _, h := range l.takeDue(time.Now()) {
			o.stale[h] = true
		}
	}
	for _, h := range slices.Sorted(maps.Keys(o.stale)) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		s, receipts, err := o.read(h)
		if err != nil {
			unread = err
			continue
		}
		for i, receipt := range receipts {
			if err := o.reconcile(ctx, o.lanes[i], s, receipt, receipts); err != nil {
				return nil, err
			}
		}
		delete(o.stale, h)
	}
	for _, l := range o.lanes {
		o.metrics.show(l)
	}
	return unread, nil
}

// takeDue removes the oldest hours whose wait is over, as many as there is room for.
func (l *lane) takeDue(now time.Time) []hour.Hour {
	var due []hour.Hour
	for _, h := range slices.Sorted(maps.Keys(l.waiting)) {
		if len(due) < l.room() && !l.waiting[h].After(now) {
			due = append(due, h)
			delete(l.waiting, h)
		}
	}
	return due
}

// idleFor is how long step has nothing to do, unless an event comes or a job ends.
func (o *owner) idleFor() time.Duration {
	if len(o.stale) > 0 {
		return 0
	}
	idle := time.Duration(math.MaxInt64)
	for _, l := range o.lanes {
		if l.room() > 0 {
			for _, at := range l.waiting {
				idle = min(idle, time.Until(at))
			}
		}
	}
	return idle
}

// oldestOpen returns the oldest hour with work left, if there is one.
func (o *owner) oldestOpen() (hour.Hour, bool) {
	open := slices.Collect(maps.Keys(o.stale))
	for _, l := range o.lanes {
		open = slices.AppendSeq(slices.AppendSeq(open, maps.Keys(l.running)), maps.Keys(l.waiting))
	}
	if len(open) == 0 {
		return 0, false
	}
	return slices.Min(open), true
}
