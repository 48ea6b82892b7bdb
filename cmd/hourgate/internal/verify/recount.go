package verify

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/lines"
	"github.com/hourgate/hourgate/internal/tally"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
	"github.com/hourgate/hourgate/stats"
)

const (
	// maxPieces is above what the gate keeps for an hour.
	maxPieces = 1_000_000
	// believed is how far past the wall clock the consumer believes a record's time.
	believed = 10 * time.Minute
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
	// Quarantine also holds records that came too late, which are in no figure. A followed message is in none.
	if quarantined+m.Findings.Followed < m.Stats.CountMalformed {
		r.problem("count_malformed is %d, but quarantine lists only %d messages", m.Stats.CountMalformed, quarantined)
	}
	r.Problems = append(r.Problems, m.Findings.Vanished...)
	switch {
	case c.flawed || len(m.Findings.Vanished) > 0: // Every figure differs, for the one reason.
	case m.Findings.Followed > 0:
		compareFollowed(m, c, r)
	default:
		v.compare(m, c, r)
	}
	return nil
}

func (v *verifier) countFile(ctx context.Context, f wire.File, c *count, visit func([]byte)) error {
	read := v.read
	if f.Foreign {
		read = v.readForeign
	}
	records, differs, err := read(ctx, f, visit)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if errors.Is(err, lines.ErrFormat) {
		c.flawed = true
		c.result.note("%s was not read, so the figures were not compared: %v", f.Name, err)
		return nil
	}
	c.result.Files++
	c.result.Records += records
	if differs != "" {
		c.flawed = true
		c.result.problem("%s %s", f.Name, differs)
	}
	return err
}

// readAt stands in for the wall clock at which a record was read, which no file keeps. It makes every
// time in the hour believable, and a later one only if it was so when the source began.
func (v *verifier) readAt(h hour.Hour) (at time.Time, certain bool) {
	if at = (h + 1).Time().Add(-believed - time.Second); at.After(v.origin.Created) {
		return at, false
	}
	return v.origin.Created, true
}

// countSegment passes the records through the consumer's own bookkeeping.
func (v *verifier) countSegment(ctx context.Context, f wire.File, c *count) error {
	source, h := *v.source, c.result.Hour
	source.Limits.RecordSize = lines.MaxLength // The limit may have been higher then.
	now, _ := v.readAt(h)
	t := tally.New(&source, h.Start(), true)
	var misplaced, malformed int64
	gather := func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		for _, s := range t.Commit(now).Segments {
			switch {
			case s.Sets == nil:
				malformed += s.File.Records
			case s.Hour != h:
				misplaced += s.File.Records
			default:
				c.leftOut += c.sets.Merge(s.Sets, maxPieces, maxPieces)
			}
		}
	}
	err := v.countFile(ctx, f, c, func(line []byte) {
		if t.Full() {
			gather()
		}
		t.Add(line, 0, h.Time(), now)
	})
	gather()
	c.mutex.Lock()
	defer c.mutex.Unlock()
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

func (c *count) totals(h hour.Hour) (t event.Stats) {
	for host := range c.sets.Hosts() {
		t.Hosts++
		for _, r := range stats.Measure(host, h.Start(), &c.sets, nil, func(stats.Gap) {}) {
			wire.AddRow(&t, r)
		}
	}
	return t
}

func (v *verifier) compare(m *wire.Manifest, c *count, r *Result) {
	got, want := c.totals(m.Hour), m.Stats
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
	if _, certain := v.readAt(m.Hour); !certain && got.CountIncomplete < want.CountIncomplete {
		r.note("count_incomplete has %s more than the files show: a time ahead of the wall clock no longer looks it, so count_unique was not compared",
			words.Count(want.CountIncomplete-got.CountIncomplete, "record"))
		return
	}
	expect("count_incomplete", got.CountIncomplete, want.CountIncomplete)
	expect("count_unique", got.CountUnique, want.CountUnique)
}
