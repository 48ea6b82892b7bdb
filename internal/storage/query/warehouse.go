package query

import (
	"fmt"
	"path"
	"slices"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/storage/table"
)

// maxCachedRows is about 50 MB. A join comes back to the same hour for each row of its other side.
const maxCachedRows = 100_000

type schema struct {
	name     string
	columns  []table.Field
	imported bool // Imported history stands in for hours that have no file.
}

var schemas = []*schema{
	{name: layout.HostTable, columns: fields(table.HostColumns)},
	{name: layout.HourlyTable, columns: fields(table.HourlyColumns), imported: true},
}

func fields[R any](columns []table.Column[R]) (all []table.Field) {
	for _, c := range columns {
		all = append(all, table.Field{Name: c.Name, Type: c.Type})
	}
	return all
}

// warehouse reads storage for one query. The manifests say which hours there are, so a table file that
// is gone is an error, and not an hour without rows.
type warehouse struct {
	sources    []*source
	files      map[string][][]any
	cachedRows int
	// failure is kept here because the driver drops the text of a cursor's errors.
	failure error
}

type source struct {
	catalog.Catalog
	name    string
	index   int
	days    map[*schema][]hour.Hour
	ready   map[hour.Hour][]catalog.Entry // By day.
	history map[hour.Hour]event.Stats
}

func newWarehouse(s store.Store, sources []string) *warehouse {
	w := &warehouse{files: map[string][][]any{}}
	for i, name := range sources {
		w.sources = append(w.sources, &source{
			Catalog: catalog.Catalog{Store: s, Names: layout.For("", &config.Source{Name: name})},
			name:    name, index: i, days: map[*schema][]hour.Hour{}, ready: map[hour.Hour][]catalog.Entry{},
		})
	}
	return w
}

// places returns the hours that pass a filter and may have rows, at one listing for each source.
func (w *warehouse) places(t *schema, f filter) (places []place, err error) {
	for _, s := range w.sources {
		if !f.admits(place{source: s}, sourceColumn) {
			continue
		}
		days, err := s.daysOf(t)
		if err != nil {
			return nil, err
		}
		for _, day := range days {
			if !f.admits(place{s, day}, dayColumn) {
				continue
			}
			for h := day; h < day+24; h++ {
				if f.admits(place{s, h}, startColumn) {
					places = append(places, place{s, h})
				}
			}
		}
	}
	return places, nil
}

func dayOf(h hour.Hour) hour.Hour { return h - hour.Hour(h.Time().Hour()) }

func (s *source) daysOf(t *schema) ([]hour.Hour, error) {
	if days, listed := s.days[t]; listed {
		return days, nil
	}
	days, err := s.Days()
	if err == nil && t.imported {
		s.history, err = s.History()
		for h := range s.history {
			days = append(days, dayOf(h))
		}
	}
	slices.Sort(days)
	s.days[t] = slices.Compact(days)
	return s.days[t], err
}

func (s *source) isReady(h hour.Hour) (ready bool, err error) {
	entries, listed := s.ready[dayOf(h)]
	if !listed {
		entries, err = s.SameDay(h)
		s.ready[dayOf(h)] = entries
	}
	return slices.ContainsFunc(entries, func(e catalog.Entry) bool { return e.Hour == h }), err
}

// rows returns an hour's rows, in the schema's columns.
func (w *warehouse) rows(t *schema, p place) ([][]any, error) {
	ready, err := p.source.isReady(p.hour)
	if err != nil {
		return nil, err
	}
	if ready {
		return w.file(t, p)
	}
	figures, known := p.source.history[p.hour]
	if !t.imported || !known {
		return nil, nil
	}
	row := make([]any, len(table.HourlyColumns))
	for i, c := range table.HourlyColumns {
		if value := c.Value(figures); value != "" { // Such an hour has no verdict.
			row[i] = value
		}
	}
	return [][]any{row}, nil
}

func (w *warehouse) file(t *schema, p place) ([][]any, error) {
	name := path.Join(p.source.Names.Stats(t.name, p.hour), layout.TableFile)
	if rows, cached := w.files[name]; cached {
		return rows, nil
	}
	data, err := store.ReadFile(p.source.Store, name)
	if err != nil {
		return nil, err
	}
	contents, err := table.Read(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.source.Store.URL(name), err)
	}
	if !slices.EqualFunc(contents.Columns, t.columns, func(name string, f table.Field) bool { return name == f.Name }) {
		return nil, fmt.Errorf("%s does not have the table's columns", p.source.Store.URL(name))
	}
	if w.cachedRows += len(contents.Rows); w.cachedRows > maxCachedRows {
		clear(w.files)
		w.cachedRows = len(contents.Rows)
	}
	w.files[name] = contents.Rows
	return contents.Rows, nil
}
