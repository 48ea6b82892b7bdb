package loader

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/journal"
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
	// Daily has the loaders that load whole days, so that those which are removed can still be purged.
	Daily map[string]bool `json:"daily,omitempty"`
	// Tables has each loader's Iceberg table.
	Tables map[string]*tableProgress `json:"tables,omitempty"`
	// FormerNames has those that each renamed loader had, under which its earlier logs lie.
	FormerNames map[string][]string `json:"former_names,omitempty"`
	// Left has, by name, the tables that loaders have had and that none has now.
	Left map[string]leftTable `json:"left_tables,omitempty"`
	// Commands is where to go on reading the commits topic. The first release did not store it.
	Commands *wire.Position `json:"commands,omitempty"`
	// Pending are the reruns before Commands whose hours are not queued yet, since the configuration lacks their loader.
	Pending []wire.Command `json:"pending_reruns,omitempty"`

	// recent is where the reopen window began at the last scan, and scanned whether that scan is
	// still to be saved.
	recent  hour.Hour
	scanned bool
}

// resume finishes the last owner's journal entry, and goes on from its progress. A source's first loaders get
// every hour. One that is added later starts at the latest ready hour, so that a line of configuration does not
// set off a year of jobs.
func (o *owner) resume(ctx context.Context) error {
	// If the entry is lost, so are its events at most: a receipt that was not updated has its hour loaded again.
	last, err := journal.Last[entry](o.journal)
	if last != nil {
		o.entries = last.Number
		err = o.journal.Resume(ctx, last, func() error { return o.putReceipt(&last.Receipt) })
	}
	if err != nil {
		return err
	}
	if err := o.loadProgress(ctx); err != nil {
		return err
	}
	start := beginning
	if latest, err := o.catalog.Recent(1); err != nil {
		return err
	} else if len(latest) > 0 && len(o.progress.First) > 0 {
		start = latest[0].Hour
	}
	if err := cmp.Or(o.adoptRenamed(), o.addTables(start)); err != nil {
		return err
	}
	o.addLoaders(start)
	return o.takeReruns(ctx)
}

// loadProgress makes a new progress for a source's first loaders, or in place of a file that is lost or damaged.
// In that case each loader began at its first receipt, and the reruns in the gate's status are taken to be done.
func (o *owner) loadProgress(ctx context.Context) (err error) {
	if o.progress, _, err = load[progress](o.env, o.env.Names.LoadProgress()); err != nil {
		return err
	} else if o.progress != nil {
		return o.findCommands(false)
	}
	logs, err := o.env.Kafka.Logs(ctx, o.env.Names.EventsTopic())
	if err != nil {
		return err
	}
	o.progress = &progress{LoadProgress: wire.LoadProgress{Scan: beginning, Events: logs[0].End, First: map[string]hour.Hour{}}}
	for _, l := range o.schedules {
		if first, found, err := o.firstReceipt(l); err != nil {
			return err
		} else if found {
			o.progress.First[l.Name] = first
		}
	}
	return o.findCommands(len(o.progress.First) > 0)
}

// addLoaders enters the configured loaders in the progress, and gives each its first hour and its outputs. A new
// loader begins at start.
func (o *owner) addLoaders(start hour.Hour) {
	p, absent := o.progress, map[string]hour.Hour{}
	for name := range p.First {
		if from, known := p.Absent[name]; known {
			absent[name] = from
		} else {
			absent[name] = p.Scan
		}
	}
	p.Outputs, p.Daily, p.Purged, p.Added = orEmpty(p.Outputs), orEmpty(p.Daily), orEmpty(p.Purged), orEmpty(p.Added)
	for _, l := range o.schedules {
		if _, known := p.First[l.Name]; known {
			p.Scan = min(p.Scan, absent[l.Name])
		} else {
			p.First[l.Name], p.Added[l.Name] = start, time.Now().UTC()
		}
		if l.Since != nil {
			if *l.Since < p.First[l.Name] {
				p.Scan, p.Added[l.Name] = min(p.Scan, *l.Since), time.Now().UTC()
			}
			p.First[l.Name] = *l.Since
		}
		p.Daily[l.Name] = l.Every == config.EveryDay
		delete(absent, l.Name)
		if pattern := l.OutputPath(); pattern != "" {
			l.output = o.outputAt(pattern)
			if !slices.Contains(p.Outputs[l.Name], pattern) {
				p.Outputs[l.Name] = append(p.Outputs[l.Name], pattern)
			}
		}
		l.first = p.First[l.Name]
		o.addWithdrawals(l)
	}
	p.Absent = absent
	for _, name := range slices.Sorted(maps.Keys(absent)) {
		l := &schedule{Loader: config.Loader{Name: name}}
		if p.Daily[name] {
			l.Every = config.EveryDay
		}
		o.addWithdrawals(l)
		o.removed = append(o.removed, l)
	}
}

// addWithdrawals gives a loader every output that it has had, except those that another has now.
func (o *owner) addWithdrawals(l *schedule) {
	for _, pattern := range o.progress.Outputs[l.Name] {
		out, at := o.outputAt(pattern), slices.IndexFunc(o.schedules, func(other *schedule) bool {
			return other.OutputPath() != "" && config.Overlap(o.env.Source.Name, other.OutputPath(), pattern)
		})
		if at >= 0 && o.schedules[at].OutputPath() != pattern {
			out.Shared = o.env.Store
		} else if at >= 0 && o.schedules[at] != l {
			continue
		}
		l.withdrawFrom = append(l.withdrawFrom, out)
	}
}

func orEmpty[V any](m map[string]V) map[string]V {
	if m == nil {
		return map[string]V{}
	}
	return m
}

// scan marks the hours that may have changed with no event seen.
func (o *owner) scan() error {
	p := o.progress
	entries, err := o.catalog.Between(p.Scan, -beginning)
	if err != nil {
		return err
	}
	p.recent, p.scanned = p.Scan, true
	for _, e := range entries {
		o.stale[e.Hour] = true
		p.recent = e.Hour - hour.In(o.env.Source.Readiness.ReopenWindow)
	}
	for _, l := range o.schedules {
		maps.DeleteFunc(l.gaveUp, func(h hour.Hour, _ bool) bool { return h < p.Scan })
		maps.DeleteFunc(l.loaded, func(h hour.Hour, _ bool) bool { return h < p.Scan })
	}
	return nil
}

// finishScan stores where the next scan begins, once the hours of the last have been compared. The write also
// shows an idle owner that it has been fenced.
func (o *owner) finishScan() error {
	p := o.progress
	if !p.scanned {
		return nil
	}
	p.Scan, p.scanned = p.recent, false
	return o.saveProgress()
}

// showAlive stores the progress now and then while a job runs.
func (o *owner) showAlive() error {
	running := slices.ContainsFunc(o.schedules, func(l *schedule) bool { return len(l.running) > 0 })
	if !running || time.Since(o.progress.AliveAt) < wire.LoadHeartbeat {
		return nil
	}
	return o.saveProgress()
}

func (o *owner) saveProgress() error {
	if open, busy := o.oldestOpen(); busy {
		o.progress.Scan = min(o.progress.Scan, open)
	}
	o.progress.AliveAt = time.Now().UTC()
	return o.fence.Write(o.env.Names.LoadProgress(), wire.Marshal(o.progress))
}
