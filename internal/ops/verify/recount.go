package verify

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/record/lines"
	"github.com/hourgate/hourgate/internal/record/recount"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
	"github.com/hourgate/hourgate/stats"
)

// count gathers an hour's files, which are read at once.
type count struct {
	mutex   sync.Mutex
	sets    stats.Sets
	leftOut int64
	result  *Result
	flawed  bool // The files' figures cannot be compared, and the result says why.
}

func (v *verifier) recount(ctx context.Context, m *wire.Manifest, r *Result) error {
	c := &count{result: r}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), 16))
	var quarantined int64
	for _, f := range m.Files {
		group.Go(func() error { return v.countSegment(ctx, f, c) })
	}
	for _, f := range m.Quarantine {
		quarantined += f.Records
		group.Go(func() error { return v.countFile(ctx, f, c, func([]byte) {}) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	slices.Sort(r.Problems)
	slices.Sort(r.Notes)
	// Quarantine may hold more than CountMalformed, since records that came too late go there too. It may also
	// hold less, since the messages left to another importer are not quarantined.
	if quarantined+m.Findings.Followed < m.Stats.CountMalformed {
		r.problem("count_malformed is %d, but quarantine lists only %d messages", m.Stats.CountMalformed, quarantined)
	}
	r.Problems = append(r.Problems, m.Findings.Vanished...)
	for _, f := range m.Findings.Dropped {
		r.problem("%s was missing or damaged when the hour was accepted", f.Name)
	}
	switch {
	// Files are known to be gone, so every figure would differ.
	case c.flawed || len(m.Findings.Vanished)+len(m.Findings.Dropped) > 0:
	case m.Findings.Followed > 0:
		compareFollowed(m, c, r)
	default:
		v.compare(m, c, r)
	}
	return nil
}

func (v *verifier) countFile(ctx context.Context, f wire.File, c *count, visit func([]byte)) error {
	read, err := recount.Read(ctx, v.Store, f, visit)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if errors.Is(err, lines.ErrFormat) {
		c.flawed = true
		c.result.note("%s was not read, so the figures were not compared: %v", f.Name, err)
		return nil
	}
	c.result.Files++
	c.result.Records += read.Records
	if read.Differs != "" {
		c.flawed = true
		c.result.problem("%s %s", f.Name, read.Differs)
	}
	return err
}

func (v *verifier) countSegment(ctx context.Context, f wire.File, c *count) error {
	counter := recount.NewCounter(*v.source, v.origin, c.result.Hour, f)
	err := v.countFile(ctx, f, c, counter.Add)
	found := counter.Count()
	misplaced, malformed := found.Misplaced, found.Malformed
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.leftOut += found.LeftOut + c.sets.Merge(&found.Sets, recount.MaxContainers, recount.MaxContainers)
	if misplaced > 0 {
		c.flawed = true
		c.result.problem("%s holds %s of other hours", f.Name, words.Count(misplaced, "record"))
	}
	if malformed > 0 && f.Foreign {
		c.result.note("%s holds %s with no JSON object", f.Name, words.Count(malformed, "line"))
	} else if malformed > 0 {
		c.flawed = true
		c.result.problem("%s holds %s with no JSON object", f.Name, words.Count(malformed, "line"))
	}
	return err
}

func (c *count) totals(m *wire.Manifest) (t event.Stats) {
	for host := range c.sets.Hosts() {
		t.Hosts++
		for _, r := range stats.Measure(host, m.Hour.Start(), &c.sets, nil, func(stats.Gap) {}) {
			if m.Findings.Unnumbered {
				r = wire.WithoutNumbers(r)
			}
			wire.AddRow(&t, r)
		}
	}
	return t
}

func (v *verifier) compare(m *wire.Manifest, c *count, r *Result) {
	got, want := c.totals(m), m.Stats
	expect := func(name string, got, want int64) {
		if got != want {
			r.problem("%s is %d in the files, but %d in the manifest", name, got, want)
		}
	}
	expect("count_actual", got.CountActual+c.leftOut, want.CountActual+m.Findings.Unmeasured)
	if m.Findings.Unmeasured > 0 {
		r.note("the hour reached a limit of the statistics, so only its records were counted")
		return
	}
	expect("count_expected", got.CountExpected, want.CountExpected)
	expect("count_different", got.CountDifferent, want.CountDifferent)
	expect("count_duplicate", got.CountDuplicate, want.CountDuplicate)
	expect("count_lost", got.CountDifferent+got.CountDuplicate, want.CountLost)
	expect("count_null_sequence", got.CountNullSequence, want.CountNullSequence)
	expect("count_bad_requests", got.CountBadRequests, want.CountBadRequests)
	expect("hosts", got.Hosts, want.Hosts)
	if _, certain := recount.ReadAt(m.Hour, v.origin); !certain && got.CountIncomplete < want.CountIncomplete {
		r.note("count_incomplete has %s more than the files show: a time ahead of the wall clock no longer looks it, so count_unique was not compared",
			words.Count(want.CountIncomplete-got.CountIncomplete, "record"))
		return
	}
	expect("count_incomplete", got.CountIncomplete, want.CountIncomplete)
	expect("count_unique", got.CountUnique, want.CountUnique)
}
