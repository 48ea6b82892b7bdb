package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/storage/table"
	"github.com/hourgate/hourgate/internal/wire"
)

// Gaps returns nil if the hour is not ready.
func (c Catalog) Gaps(h hour.Hour) (*wire.Gaps, error) {
	return store.Load[wire.Gaps](c.Store, c.Names.Gaps(h))
}

// Row is a row of a statistics table, by column. A NULL is nil.
type Row map[string]any

// Count is 0 for a NULL.
func (r Row) Count(column string) int64 {
	n, _ := r[column].(int64)
	return n
}

// Text is empty for a NULL.
func (r Row) Text(column string) string {
	text, _ := r[column].(string)
	return text
}

// Hosts returns an hour's rows in webrequest_sequence_stats.
func (c Catalog) Hosts(h hour.Hour) ([]Row, error) { return c.rows(layout.HostTable, h) }

// TableRevision returns the revision in an hour's row of webrequest_sequence_stats_hourly, or 0 if that is
// missing or damaged. The row is written before the manifest, so it gives the latest revision even if that
// manifest is lost.
func (c Catalog) TableRevision(h hour.Hour) (int, error) {
	rows, err := c.rows(layout.HourlyTable, h)
	if errors.Is(err, store.ErrDamaged) {
		return 0, nil
	} else if len(rows) == 0 {
		return 0, err
	}
	return int(rows[0].Count("revision")), nil
}

func (c Catalog) rows(tableName string, h hour.Hour) (rows []Row, err error) {
	name := path.Join(c.Names.Stats(tableName, h), layout.TableFile)
	data, err := store.ReadFile(c.Store, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	contents, err := table.Read(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %w", c.Store.URL(name), store.ErrDamaged, err)
	}
	for _, values := range contents.Rows {
		row := make(Row, len(values))
		for i, column := range contents.Columns {
			row[column] = values[i]
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// Settled reports whether the gate has finished publishing a revision: it has a verdict, and either its flags
// exist or a later revision has replaced it. The gate removes the old flags before it writes a manifest, so
// flags seen after the manifest cannot belong to an earlier revision.
func (c Catalog) Settled(m *wire.Manifest, flags config.Flags) (bool, error) {
	if m.Verdict() == event.Pending {
		return false, nil
	}
	wanted := flags.Checked
	if m.Verdict() == event.Good {
		wanted = slices.Concat(wanted, flags.Good)
	}
	for _, flag := range wanted {
		if _, err := c.Store.Stat(path.Join(c.Names.Raw(m.Hour), flag)); errors.Is(err, fs.ErrNotExist) {
			next, err := c.Manifest(m.Hour, m.Revision+1)
			return next != nil, err
		} else if err != nil {
			return false, err
		}
	}
	return true, nil
}
