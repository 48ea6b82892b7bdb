package loader

import (
	"context"
	"maps"
	"slices"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// beginning is the year 1, before any hour.
const beginning hour.Hour = -62135596800 / 3600

type progress struct {
	wire.LoadProgress
	// Absent has, for each loader that the owner's configuration lacks, the hour to scan from when it is put back.
	Absent map[string]hour.Hour `json:"absent,omitempty"`
	// Outputs has every output that each loader has been given, so that an hour can be withdrawn from an earlier one.
	Outputs map[string][]string `json:"outputs,omitempty"`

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
	p, _, err := load[progress](o.env, o.env.Names.LoadProgress())
	if err != nil {
		return nil, err
	}
	if p == nil {
		if p, err = o.newProgress(logs[0].End); err != nil {
			return nil, err
		}
	}
	start := beginning
	if latest, err := o.catalog.Recent(1); err != nil {
		return nil, err
	} else if len(latest) > 0 && len(p.First) > 0 {
		start = latest[0].Hour
	}
	if p.Events > logs[0].End { // The topic was made again.
		p.Events = 0
	}
	p.meet(o.lanes, start)
	return p, o.fence.Write(o.env.Names.LoadProgress(), wire.Marshal(p))
}

// newProgress is for a source's first loaders, or stands in for a file that is lost or damaged. Then a
// loader began at its first receipt, and the reruns in the gate's status are taken to be done.
func (o *owner) newProgress(eventsEnd int64) (*progress, error) {
	p := &progress{LoadProgress: wire.LoadProgress{Scan: beginning, Events: eventsEnd, First: map[string]hour.Hour{}}}
	for _, l := range o.lanes {
		if first, found, err := o.firstReceipt(l); err != nil {
			return nil, err
		} else if found {
			p.First[l.Name] = first
		}
	}
	if status, _ := o.catalog.Status(); status != nil && len(p.First) > 0 {
		for _, outcome := range status.Outcomes {
			if outcome.Rerun != nil {
				p.Reruns = append(p.Reruns, outcome.ID)
			}
		}
	}
	return p, nil
}

// meet brings the progress and the configured loaders into step. A new loader begins at start.
func (p *progress) meet(lanes []*lane, start hour.Hour) {
	absent := map[string]hour.Hour{}
	for name := range p.First {
		if from, known := p.Absent[name]; known {
			absent[name] = from
		} else {
			absent[name] = p.Scan
		}
	}
	if p.Outputs == nil {
		p.Outputs = map[string][]string{}
	}
	for _, l := range lanes {
		if _, known := p.First[l.Name]; known {
			p.Scan = min(p.Scan, absent[l.Name])
		} else {
			p.First[l.Name] = start
		}
		delete(absent, l.Name)
		if output := l.OutputPath(); output != "" && !slices.Contains(p.Outputs[l.Name], output) {
			p.Outputs[l.Name] = append(p.Outputs[l.Name], output)
		}
		l.first = p.First[l.Name]
		l.earlierOutputs = slices.DeleteFunc(slices.Clone(p.Outputs[l.Name]), func(output string) bool {
			return slices.ContainsFunc(lanes, func(other *lane) bool { return other.OutputPath() == output })
		})
	}
	p.Absent = absent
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
	return o.fence.Write(o.env.Names.LoadProgress(), wire.Marshal(p))
}

func (o *owner) wake(p *progress, w wake) {
	o.stale[w.hour] = true
	p.Events = w.offset + 1
}
