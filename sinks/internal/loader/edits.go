package loader

import (
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// adoptRenamed has a new loader go on where a removed one stopped, if it has that one's output. Otherwise nobody
// would withdraw or revise the hours that are there already.
func (o *owner) adoptRenamed() error {
	p := o.progress
	for _, l := range o.schedules {
		if _, known := p.First[l.Name]; known {
			continue
		}
		for _, old := range slices.Sorted(maps.Keys(p.First)) {
			sameTable := l.Iceberg != nil && p.Tables[old] != nil && p.Tables[old].Name == l.Iceberg.Table
			if o.isConfigured(old) || !sameTable && !slices.Contains(p.Outputs[old], l.OutputPath()) {
				continue
			}
			if err := o.copyReceipts(old, l.Name); err != nil {
				return err
			}
			if p.First[l.Name] = p.First[old]; sameTable {
				p.Tables[l.Name] = p.Tables[old]
				delete(p.Tables, old)
			}
			p.FormerNames = orEmpty(p.FormerNames)
			p.FormerNames[l.Name] = append(slices.Clone(p.FormerNames[old]), old)
			if from, waited := p.Absent[old]; waited {
				p.Absent[l.Name] = from
			}
			o.env.Log.Info("a new loader has the output of a removed one, and goes on where that stopped", "loader", l.Name, "removed", old)
			break
		}
	}
	return nil
}

func (o *owner) isConfigured(name string) bool {
	return slices.ContainsFunc(o.schedules, func(l *schedule) bool { return l.Name == name })
}

func (o *owner) copyReceipts(from, to string) error {
	entries, err := o.catalog.All()
	for i := 0; i < len(entries) && err == nil; i++ {
		var r *wire.Receipt
		if r, _, err = load[wire.Receipt](o.env, o.env.Names.Receipt(from, entries[i].Hour)); r != nil {
			r.Loader = to
			err = o.putReceipt(r)
		}
	}
	return err
}

// leftTable is an Iceberg table that a loader had before an edit. It gets no change until a loader has it again.
type leftTable struct {
	tableProgress
	At time.Time `json:"at"`
	// Scan is the oldest hour that may have had work left then.
	Scan hour.Hour `json:"scan_from"`
}

func (o *owner) noteLeftTables() {
	p := o.progress
	p.Left = orEmpty(p.Left)
	for _, l := range o.schedules {
		if had := p.Tables[l.Name]; had != nil && (l.Iceberg == nil || l.Iceberg.Table != had.Name) {
			p.Left[had.Name] = leftTable{tableProgress: *had, At: time.Now().UTC(), Scan: p.Scan}
			delete(p.Tables, l.Name)
		}
	}
}

// catchUp queues the hours that have changed, or were loaded elsewhere, since a loader's table was left. A rerun
// loads those that are good, and withdraws those that are bad.
func (o *owner) catchUp(l *schedule, left leftTable) error {
	since := left.At.Add(-time.Minute) // Storage's clock may differ.
	entries, err := o.catalog.All()
	var changed hour.Spans
	for _, e := range entries {
		modified := e.Modified
		if e.Hour >= left.Scan && modified.Before(since) {
			if receipt, err := o.env.Store.Stat(o.env.Names.Receipt(l.Name, e.Hour)); store.UnlessAbsent(err) != nil {
				return err
			} else if err == nil {
				modified = receipt.ModTime()
			}
		}
		if modified.After(since) {
			changed = changed.With(e.Hour.Alone())
		}
	}
	for _, s := range changed {
		o.progress.Pending = append(o.progress.Pending, wire.Command{ID: rand.Text(), Rerun: &wire.Rerun{Loader: l.Name, First: s.First, Last: s.Last}})
	}
	return err
}
