package measure

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hourgate/hourgate/gate/internal/hoursets"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/record/recount"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// rebuilds tracks the hours whose sets are being recomputed from their files, in the background.
type rebuilds struct {
	ctx      context.Context
	wanted   map[hour.Hour]*rebuild
	finished chan *rebuild
	// done has the hours that were rebuilt and not measured since, with what they were rebuilt for.
	done map[hour.Hour]need
}

type rebuild struct {
	hour  hour.Hour
	need  need
	files []wire.File
	// undescribed is the quarantine files that a lost manifest had listed. Only their records and checksums are wanted.
	undescribed []wire.File
	// onlyCompare says that the sets are kept, and the files are only checked against their checksums.
	onlyCompare bool
	malformed   int64
	since       hoursets.Hour // What was committed for the hour after files was listed.

	started, urgent bool
	result          *hoursets.Hour
	err             error
}

func newRebuilds(ctx context.Context) rebuilds {
	return rebuilds{ctx: ctx, wanted: map[hour.Hour]*rebuild{}, finished: make(chan *rebuild, 2), done: map[hour.Hour]need{}}
}

// RunRebuilds collects the rebuilds that have ended, reports whether there were any, and starts those that are
// waiting. Two run at a time, the newest hours first. One of the two slots is reserved for the sets that the
// next hour to close needs, so that a recheck of last month never delays it.
func (m *Measurer) RunRebuilds() (ended bool, err error) {
	for ; len(m.rebuilds.finished) > 0; ended = true {
		if err := m.finish(<-m.rebuilds.finished); err != nil {
			return true, err
		}
	}
	taken := map[bool]bool{}
	for _, r := range m.rebuilds.wanted {
		taken[r.urgent] = taken[r.urgent] || r.started
	}
	for _, h := range slices.Backward(slices.Sorted(maps.Keys(m.rebuilds.wanted))) {
		r, urgent := m.rebuilds.wanted[h], !m.State.IsReady(h+1)
		if r.started || taken[urgent] {
			continue
		}
		r.started, r.urgent, taken[urgent] = true, urgent, true
		m.Log.Info("rebuilding an hour's statistics from its files", "hour", h, "files", len(r.files))
		m.Go(func() {
			r.result, r.err = m.countFiles(r)
			m.rebuilds.finished <- r
		})
	}
	return ended, nil
}

func (m *Measurer) finish(r *rebuild) error {
	if r.err != nil {
		return fmt.Errorf("rebuild the statistics of %s: %w", r.hour, r.err)
	}
	old, err := m.Cache.Read(r.hour)
	if err != nil {
		return err
	}
	delete(m.rebuilds.wanted, r.hour)
	clear(m.counts)
	if m.rebuilds.done[r.hour] = r.need; r.onlyCompare {
		if old.Uncounted = r.result.Uncounted; len(old.Uncounted) > 0 { // Those files' records must leave the sets.
			m.rebuilds.done[r.hour] = forContext
		}
		return nil
	}
	sets := r.result
	sets.Rebuilt, sets.Malformed, sets.Preview, sets.Reloads = true, max(r.malformed, old.Malformed-r.since.Malformed), old.Preview, old.Reloads
	sets.Add(&r.since, m.Source.Limits.Hosts)
	m.Cache.Replace(r.hour, sets)
	return nil
}

// countFiles reads a rebuild's files. It runs on another goroutine, so it must not touch the Measurer's
// mutable state.
func (m *Measurer) countFiles(r *rebuild) (*hoursets.Hour, error) {
	sets := &hoursets.Hour{}
	for i, f := range slices.Concat(r.files, r.undescribed) {
		read, count, err := m.readFile(r, f)
		if err != nil {
			return nil, err
		}
		if f.Checksum == "" && read.Checksum != "" {
			f.Records, f.Checksum = read.Records, read.Checksum
			sets.Adopted = append(sets.Adopted, f)
		}
		if strays := count.Misplaced + count.Malformed; strays > 0 && read.Differs == "" {
			read.Differs = fmt.Sprintf("holds %s that cannot be of this hour", words.Count(strays, "line"))
		}
		switch {
		case i >= len(r.files):
		case read.Differs != "":
			sets.Lacking, sets.Uncounted = sets.Lacking+f.Records, append(sets.Uncounted, wire.Flaw{Name: f.Name, Why: read.Differs})
		default:
			sets.Add(&hoursets.Hour{Sets: count.Sets, Unmeasured: count.LeftOut}, m.Source.Limits.Hosts)
		}
	}
	return sets, nil
}

// readFile reports a file as damaged, and not as an error, if reading it fails several times while the rest of
// storage works. Otherwise one lost block in an old file would fail the gate at every start, and stop new
// hours from closing.
func (m *Measurer) readFile(r *rebuild, f wire.File) (recount.Reading, *recount.Count, error) {
	const attempts = 3
	for attempt := 1; ; attempt++ {
		counter := recount.NewCounter(*m.Source, &m.Origin, r.hour, f)
		visit := counter.Add
		if r.onlyCompare {
			visit = func([]byte) {}
		}
		read, err := recount.Read(m.rebuilds.ctx, m.Store, f, visit)
		if err == nil {
			return read, counter.Count(), nil
		}
		if _, storageErr := m.Store.Stat("."); storageErr != nil || m.rebuilds.ctx.Err() != nil {
			return read, nil, err
		}
		if attempt == attempts {
			m.Log.Error("a segment cannot be read", "hour", r.hour, "error", err)
			return recount.Reading{Differs: "cannot be read"}, &recount.Count{}, nil
		}
	}
}
