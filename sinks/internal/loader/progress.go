package loader

import (
	"context"
	"maps"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// beginning is the year 1, before any hour.
const beginning hour.Hour = -62135596800 / 3600

type progress struct {
	wire.LoadProgress

	// recent is where the reopen window began at the last scan, and scanned whether that scan is
	// still to be saved.
	recent  hour.Hour
	scanned bool
}

// loadProgress gives a source's first loaders every hour, and starts one that is added later at the
// latest ready hour: a line of configuration should not set off a year of jobs.
func (o *owner) loadProgress(ctx context.Context) (*progress, error) {
	logs, err := o.env.Kafka.Logs(ctx, o.env.Names.EventsTopic())
	if err != nil {
		return nil, err
	}
	p, err := store.Load[progress](o.env.Store, o.env.Names.LoadProgress())
	if err != nil {
		return nil, err
	}
	start := beginning
	if p == nil {
		p = &progress{LoadProgress: wire.LoadProgress{Scan: beginning, Events: logs[0].End, First: map[string]hour.Hour{}}}
	} else if latest, err := o.catalog.Recent(1); err != nil {
		return nil, err
	} else if len(latest) > 0 {
		start = latest[0].Hour
	}
	if p.Events > logs[0].End { // The topic was made again.
		p.Events = 0
	}
	for _, l := range o.lanes {
		if _, known := p.First[l.Name]; !known {
			p.First[l.Name] = start
		}
		l.first = p.First[l.Name]
	}
	return p, o.fence.Put(o.env.Names.LoadProgress(), wire.Marshal(p))
}

// scan marks the hours that may have changed with no event seen.
func (o *owner) scan(p *progress) error {
	entries, err := o.catalog.Between(p.Scan, -beginning)
	if err != nil {
		return err
	}
	p.recent, p.scanned = p.Scan, true
	for _, e := range entries {
		o.stale[e.Hour] = true
		p.recent = e.Hour - hour.In(o.env.Source.Readiness.ReopenWindow)
	}
	for _, l := range o.lanes {
		maps.DeleteFunc(l.gaveUp, func(h hour.Hour, _ bool) bool { return h < p.Scan })
		maps.DeleteFunc(l.loaded, func(h hour.Hour, _ bool) bool { return h < p.Scan })
	}
	return nil
}

// saveProgress follows the step after a scan. It also shows an idle owner that it has been fenced.
func (o *owner) saveProgress(p *progress) error {
	if !p.scanned {
		return nil
	}
	p.Scan, p.scanned = p.recent, false
	if open, busy := o.oldestOpen(); busy {
		p.Scan = min(p.Scan, open)
	}
	return o.fence.Put(o.env.Names.LoadProgress(), wire.Marshal(p))
}

func (o *owner) wake(p *progress, w wake) {
	o.stale[w.hour] = true
	p.Events = w.offset + 1
}
