// Package measure answers the machine's questions about hours, from their sequence sets and from what is
// published. It reads storage, and changes nothing there.
package measure

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"math"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/hoursets"
	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/stats"
)

// ErrRebuilding means that an hour cannot be measured until some hour's sets have been rebuilt from its files.
var ErrRebuilding = errors.New("statistics are being rebuilt")

// Options are a Measurer's surroundings.
type Options struct {
	machine.Settings
	catalog.Catalog
	// State is the machine's. The Measurer only reads it.
	State *machine.State
	Log   *slog.Logger
	// Go runs a rebuild beside the caller.
	Go func(func())
}

// Measurer measures the hours of one source. One goroutine uses it.
type Measurer struct {
	Options
	Cache    *hoursets.Cache
	counts   map[hour.Hour]*count // Of open hours, until their sets change.
	rebuilds rebuilds

	history     map[hour.Hour]event.Stats
	historyFile fs.FileInfo
}

// New returns a Measurer whose rebuilds end with ctx. Deferred is the Cache's, as last stored.
func New(ctx context.Context, o Options, deferred map[hour.Hour]*hoursets.Hour) *Measurer {
	m := &Measurer{Options: o, counts: map[hour.Hour]*count{}, rebuilds: newRebuilds(ctx)}
	m.Cache = hoursets.NewCache(func(h hour.Hour) (*hoursets.Hour, error) {
		stored, err := unlessDamaged(store.Load[hoursets.Stored](o.Store, o.Names.Sets(h)))
		if stored == nil {
			return nil, err
		}
		return stored.Hour, nil
	}, deferred, o.Source.Limits.Hosts)
	return m
}

// unlessDamaged turns a damaged document into a missing one. Neither is ever taken for empty.
func unlessDamaged[T any](document *T, err error) (*T, error) {
	if errors.Is(err, store.ErrDamaged) {
		return nil, nil
	}
	return document, err
}

// Add keeps the statistics that the machine has accepted.
func (m *Measurer) Add(c machine.Counts) error {
	more := &hoursets.Hour{Malformed: c.Malformed}
	if c.Preview {
		more.Preview = *c.Sets
	} else if c.Sets != nil {
		more.Sets = *c.Sets
	}
	if r := m.rebuilds.wanted[c.Hour]; r != nil && !c.Preview {
		r.since.Add(more, m.Source.Limits.Hosts)
	}
	// While an hour waits for gaps to fill, each commit of the next would otherwise have them all counted again.
	for h, counted := range m.counts {
		if counted.outdated = true; c.Hour <= h || c.Sets != nil && counted.mayBeFilledBy(c.Sets) {
			delete(m.counts, h)
		}
	}
	return m.Cache.Add(c.Hour, more)
}

// AnswerGaps makes do with an outdated count for as long as that holds the hour open.
func (m *Measurer) AnswerGaps(ask *machine.AskGaps) error {
	if c := m.counts[ask.Hour]; c != nil {
		if ask.Answer = m.awaited(c, ask.SourceTime); ask.Answer.Count > ask.Answer.Tolerated {
			return nil
		}
	}
	c, err := m.count(ask.Hour)
	if err == nil {
		m.counts[ask.Hour], ask.Answer = c, m.awaited(c, ask.SourceTime)
	}
	return err
}

// AnswerMeasurement fills in the answer.
func (m *Measurer) AnswerMeasurement(ask *machine.AskMeasurement) error {
	h, need := ask.Hour, forPublishing
	if ask.Recheck {
		need = forRecheck
	}
	sets, err := m.verify(h, ask.Previous, need)
	if err != nil {
		return err
	}
	c, err := m.count(h)
	if err != nil {
		return err
	}
	c.Gaps, c.Rebuilt, c.Path = m.awaited(c, math.MinInt64), sets.Rebuilt, m.Store.URL(m.Names.Raw(h))
	if c.Findings.Outage, err = m.outage(ask, &c.Measurement, sets); err != nil {
		return err
	}
	if c.Baselines, err = m.baselines(h); err == nil && m.Origin.Follows {
		c.ImporterFiles, err = m.filesIn(m.Names.Raw(h))
	}
	delete(m.rebuilds.done, h)
	ask.Answer = &c.Measurement
	return err
}

// Planned brings the sets into line with a plan, and returns those that are to be stored with it.
func (m *Measurer) Planned(plan *machine.Plan) (map[hour.Hour]*hoursets.Hour, error) {
	clear(m.counts)
	for _, h := range plan.Discard {
		m.Cache.Replace(h, &hoursets.Hour{})
	}
	if r := plan.Publish; r != nil && r.Figures != nil {
		sets, err := m.Cache.Change(r.Manifest.Hour)
		if err != nil {
			return nil, err
		}
		if sets.Preview = (stats.Sets{}); r.Reload {
			sets.Reloads++
		}
	}
	maps.DeleteFunc(m.Cache.Deferred, func(h hour.Hour, _ *hoursets.Hour) bool { return !m.State.NeedsSets(h) })
	maps.DeleteFunc(m.rebuilds.done, func(h hour.Hour, _ need) bool { return !m.State.NeedsSets(h) })
	return m.Cache.TakeChanged()
}
