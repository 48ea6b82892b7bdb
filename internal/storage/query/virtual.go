package query

import (
	"fmt"
	"slices"
	"strings"

	"modernc.org/sqlite/vtab"

	"github.com/hourgate/hourgate/internal/storage/table"
)

// virtualTable shows SQLite a statistics table, and reads only the hours that a query can touch.
type virtualTable struct {
	schema    *schema
	warehouse *warehouse
}

// SQLite would take STRING for a numeric type.
var sqliteTypes = map[table.Type]string{table.BigInt: "INTEGER", table.Double: "REAL", table.String: "TEXT"}

func (t *virtualTable) Create(ctx vtab.Context, _ []string) (vtab.Table, error) {
	var columns strings.Builder
	for _, c := range t.schema.columns {
		fmt.Fprintf(&columns, "%s %s, ", c.Name, sqliteTypes[c.Type])
	}
	return t, ctx.Declare("CREATE TABLE x(" + columns.String() + placeColumns + ")")
}

func (t *virtualTable) Connect(ctx vtab.Context, args []string) (vtab.Table, error) {
	return t.Create(ctx, args)
}

func (t *virtualTable) Open() (vtab.Cursor, error) { return &cursor{virtualTable: t}, nil }
func (t *virtualTable) Disconnect() error          { return nil }
func (t *virtualTable) Destroy() error             { return nil }

var comparisons = []vtab.ConstraintOp{vtab.OpEQ, vtab.OpLT, vtab.OpLE, vtab.OpGT, vtab.OpGE}

// narrowing is roughly how many values each place column has. It guides the order of a join.
var narrowing = [...]float64{sourceColumn: 2, yearColumn: 3, monthColumn: 12, dayColumn: 30, hourColumn: 24, startColumn: 25_000}

// BestIndex asks for the value of every comparison on a place column. The plan that Filter gets has
// two letters for each: the column and the operator.
func (t *virtualTable) BestIndex(info *vtab.IndexInfo) error {
	var plan []byte
	rows := 1e9
	for i, c := range info.Constraints {
		column, op := c.Column-len(t.schema.columns), slices.Index(comparisons, c.Op)
		if !c.Usable || column < 0 || op < 0 {
			continue
		}
		info.Constraints[i].ArgIndex = len(plan) / 2
		plan = append(plan, 'a'+byte(column), 'a'+byte(op))
		if c.Op == vtab.OpEQ {
			rows /= narrowing[column]
		} else {
			rows /= 2
		}
	}
	info.IdxStr, info.EstimatedCost, info.EstimatedRows = string(plan), rows, int64(rows/1000)+1
	return nil
}

type cursor struct {
	*virtualTable
	pending []place
	at      place
	rows    [][]any // Those of at.
	row     int
}

func (c *cursor) Filter(_ int, plan string, values []vtab.Value) (err error) {
	f := make(filter, len(values))
	for i, value := range values {
		f[i] = condition{column: int(plan[2*i] - 'a'), op: comparisons[plan[2*i+1]-'a'], value: value}
	}
	if c.pending, err = c.warehouse.places(c.schema, f); err != nil {
		return c.fail(err)
	}
	c.rows = nil
	return c.Next()
}

func (c *cursor) Next() (err error) {
	for c.row++; c.Eof() && len(c.pending) > 0; c.pending = c.pending[1:] {
		c.at, c.row = c.pending[0], 0
		if c.rows, err = c.warehouse.rows(c.schema, c.at); err != nil {
			return c.fail(err)
		}
	}
	return nil
}

func (c *cursor) fail(err error) error {
	c.warehouse.failure = fmt.Errorf("read %s: %w", c.schema.name, err)
	return err
}

func (c *cursor) Eof() bool    { return c.row >= len(c.rows) } //nolint:revive // The driver names it.
func (c *cursor) Close() error { return nil }

func (c *cursor) Column(column int) (vtab.Value, error) {
	if own := len(c.schema.columns); column >= own {
		return c.at.value(column - own), nil
	}
	return c.rows[c.row][column], nil
}

// Rowid is the same in every scan: SQLite merges the branches of an OR by it.
func (c *cursor) Rowid() (int64, error) {
	const rowBits, hourBits = 24, 28
	return (int64(c.at.source.index)<<hourBits+int64(c.at.hour))<<rowBits + int64(c.row), nil
}
