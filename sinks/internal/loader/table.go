package loader

import (
	"context"
	"sync/atomic"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/iceberg"
	"github.com/hourgate/hourgate/internal/storage/output"
	"github.com/hourgate/hourgate/internal/storage/table"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/sinks/internal/refine"
)

// tableProgress is what the loaders remember of one loader's Iceberg table.
type tableProgress struct {
	Name string `json:"name"`
	// From is where the loader stood when it was given the table.
	From hour.Hour `json:"from"`
}

// icebergTable is the output.Output of a loader that has the key iceberg.
type icebergTable struct {
	request  iceberg.Request
	catalog  catalog.Catalog
	progress *tableProgress
	first    atomic.Pointer[hour.Hour] // Nil until it is known. A purge runs beside the other changes.
}

// TableRequest returns what every request about a loader's Iceberg table has. The root is its URL.
func TableRequest(l *config.Loader, root string, storage config.Storage) iceberg.Request {
	return iceberg.Request{Iceberg: *l.Iceberg, Columns: columnsOf(refine.Schema(l.Table())), Root: root, Kerberos: storage.Kerberos, S3: storage.S3}
}

func columnsOf(fields []table.Field) (columns []iceberg.Column) {
	for _, f := range fields {
		columns = append(columns, iceberg.Column{Name: f.Name, Type: string(f.Type), Fields: columnsOf(f.Fields)})
	}
	return columns
}

// addTables gives the loaders their tables. A new loader begins at start. One that has loaded that hour
// elsewhere fills its table from the next.
func (o *owner) addTables(start hour.Hour) error {
	p := o.progress
	p.Tables = orEmpty(p.Tables)
	o.noteLeftTables()
	for _, l := range o.schedules {
		if l.Iceberg == nil {
			continue
		}
		if p.Tables[l.Name] == nil {
			p.Tables[l.Name] = &tableProgress{Name: l.Iceberg.Table, From: start}
			delete(p.Purged, l.Name)
			if left, returns := p.Left[l.Iceberg.Table]; returns {
				delete(p.Left, l.Iceberg.Table)
				p.Tables[l.Name] = &left.tableProgress
				if err := o.catchUp(l, left); err != nil {
					return err
				}
			} else if _, hasLoaded := p.First[l.Name]; hasLoaded {
				p.Tables[l.Name].From++
			} else if l.Since != nil {
				p.Tables[l.Name].From = *l.Since
			}
		}
		t := &icebergTable{request: TableRequest(&l.Loader, o.env.Store.URL("."), o.env.Config.Storage), catalog: o.catalog, progress: p.Tables[l.Name]}
		t.request.Source = o.env.Source.Name
		l.output, l.withdrawFrom = t, append(l.withdrawFrom, t)
	}
	return nil
}

func (t *icebergTable) Prepare(ctx context.Context) (map[string]int, error) {
	request := t.request
	request.Action = iceberg.Prepare
	reply, err := request.Send(ctx)
	return reply.FieldIDs, err
}

func (t *icebergTable) Publish(ctx context.Context, c output.Change, work string) ([]string, error) {
	reply, err := t.send(ctx, iceberg.Publish, c, work)
	if reply.Warning == "" {
		return nil, err
	}
	return []string{reply.Warning}, err
}

func (t *icebergTable) Withdraw(ctx context.Context, c output.Change) error {
	_, err := t.send(ctx, iceberg.Withdraw, c, "")
	return err
}

func (t *icebergTable) Purge(ctx context.Context, span hour.Span, ready []hour.Hour) (err error) {
	if len(ready) == 0 {
		return nil
	}
	request := t.request
	request.Action, request.Since, request.Hour = iceberg.Purge, span.First, ready[len(ready)-1]
	if request.Revision, err = t.catalog.LatestRevision(request.Hour); err != nil {
		return err
	}
	if request.First, err = t.firstHour(); err == nil {
		_, err = request.Send(ctx)
	}
	return err
}

func (t *icebergTable) send(ctx context.Context, action iceberg.Action, c output.Change, work string) (reply iceberg.Reply, err error) {
	request := t.request
	request.Action, request.Change, request.Work = action, c, work
	if request.First, err = t.firstHour(); err != nil {
		return reply, err
	}
	if request.Since, err = t.afterLastReady(c.Hour); err != nil {
		return reply, err
	}
	return request.Send(ctx)
}

// firstHour passes over the hours before the source's first, which hold only records with wrong dates.
func (t *icebergTable) firstHour() (hour.Hour, error) {
	if first := t.first.Load(); first != nil {
		return *first, nil
	}
	days, err := t.catalog.Days()
	for i := 0; i < len(days) && err == nil; i++ {
		var entries []catalog.Entry
		if days[i]+23 >= t.progress.From {
			entries, err = t.catalog.SameDay(days[i])
		}
		for _, e := range entries {
			if m, _ := t.catalog.Manifest(e.Hour, 1); e.Hour >= t.progress.From && (m == nil || m.Cause.Kind != wire.LateRecords) {
				t.first.Store(&e.Hour)
				return e.Hour, nil
			}
		}
	}
	return t.progress.From, err
}

// afterLastReady returns the hour that follows the last ready one before h. That is h, unless the gate passed over some.
func (t *icebergTable) afterLastReady(h hour.Hour) (hour.Hour, error) {
	if revision, err := t.catalog.TableRevision(h - 1); revision > 0 || err != nil {
		return h, err
	}
	earlier, err := t.catalog.Between(t.progress.From, h-1)
	if len(earlier) == 0 {
		return h, err
	}
	// An hour whose manifests were deleted still has its row in the hourly table.
	since := earlier[len(earlier)-1].Hour + 1
	for next := since; next < h && err == nil; next++ {
		var revision int
		if revision, err = t.catalog.TableRevision(next); revision == 0 {
			break
		}
		since = next + 1
	}
	return since, err
}
