package driver

import (
	"context"
	"fmt"
	"slices"

	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/record/recount"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// rebuilds counts hours' files again beside the Driver, two hours at most at a time. One place is kept
// for the next hour to close, so that a recheck of last month never holds it up.
type rebuilds struct {
	*Options
	ctx      context.Context
	running  map[hour.Hour]bool // True for one that took the kept place.
	finished chan rebuilt
}

type rebuilt struct {
	hour hour.Hour
	book *machine.Book
	err  error
}

func newRebuilds(ctx context.Context, o *Options) *rebuilds {
	return &rebuilds{Options: o, ctx: ctx, running: map[hour.Hour]bool{}, finished: make(chan rebuilt, 2)}
}

// exchange hands the machine the books that are done, and starts on those that it waits for.
func (r *rebuilds) exchange(m *machine.Machine) error {
	for len(r.finished) > 0 {
		done := <-r.finished
		delete(r.running, done.hour)
		if done.err != nil {
			return fmt.Errorf("rebuild the statistics of %s: %w", done.hour, done.err)
		}
		if err := m.Rebuilt(done.hour, done.book); err != nil {
			return err
		}
	}
	for _, job := range m.Rebuilds() {
		if _, started := r.running[job.Hour]; started || r.isTaken(job.Live) {
			continue
		}
		r.running[job.Hour] = job.Live
		r.Log.Info("rebuilding an hour's statistics from its files", "hour", job.Hour, "files", len(job.Files))
		r.Go(func() {
			book, err := r.count(job)
			r.finished <- rebuilt{hour: job.Hour, book: book, err: err}
		})
	}
	return nil
}

func (r *rebuilds) isTaken(kept bool) bool {
	for _, place := range r.running {
		if place == kept {
			return true
		}
	}
	return false
}

func (r *rebuilds) count(job *machine.Rebuild) (*machine.Book, error) {
	book := &machine.Book{}
	for i, f := range slices.Concat(job.Files, job.Quarantine) {
		read, count, err := r.read(job, f)
		if err != nil {
			return nil, err
		}
		if f.Checksum == "" && read.Checksum != "" {
			f.Records, f.Checksum = read.Records, read.Checksum
			book.Adopted = append(book.Adopted, f)
		}
		switch strays := count.Misplaced + count.Malformed; {
		case i >= len(job.Files):
		case read.Differs != "":
			book.Lack(f, read.Differs)
		case strays > 0:
			book.Lack(f, fmt.Sprintf("holds %s that cannot be of this hour", words.Count(strays, "line")))
		default:
			book.Add(&count.Sets, count.LeftOut, r.Source.Limits.Hosts)
		}
	}
	return book, nil
}

// read blames a file that fails several times while storage answers. Otherwise one lost block of last
// month would fail the gate again at every start, and stop the live hours.
func (r *rebuilds) read(job *machine.Rebuild, f wire.File) (recount.Reading, *recount.Count, error) {
	const attempts = 3
	for attempt := 1; ; attempt++ {
		counter := recount.NewCounter(*r.Source, &r.Origin, job.Hour, f)
		visit := counter.Add
		if job.OnlyCompare {
			visit = func([]byte) {}
		}
		read, err := recount.Read(r.ctx, r.Store, f, visit)
		if err == nil {
			return read, counter.Count(), nil
		}
		if _, storageErr := r.Store.Stat("."); storageErr != nil || r.ctx.Err() != nil {
			return read, nil, err
		}
		if attempt == attempts {
			r.Log.Error("a segment cannot be read", "hour", job.Hour, "error", err)
			return recount.Reading{Differs: "cannot be read"}, &recount.Count{}, nil
		}
	}
}
