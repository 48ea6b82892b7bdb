// Package query runs one SELECT over the statistics tables, on an embedded SQLite that can neither
// write nor open a file.
package query

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

const (
	maxRows                 = 100_000
	maxResult  config.Bytes = 128 << 20
	maxValue   config.Bytes = 1 << 20
	maxHeap    config.Bytes = 256 << 20
	valueBytes              = 24 // What a value costs besides its text.
)

// Query is a SELECT, and what it runs on.
type Query struct {
	SQL       string           `json:"sql"`
	Variables layout.Variables `json:"variables"`
	Sources   []string         `json:"sources"`
	Timeout   time.Duration    `json:"timeout"`
}

// Result is a whole answer.
type Result struct {
	Columns []string
	Rows    [][]any // Each value is nil, int64, a finite float64 or a string.
}

// Run is for a process that exits soon after: the driver cannot always interrupt a query, so one that
// is out of time may be left running.
func Run(ctx context.Context, s store.Store, q Query) (Result, error) {
	text, err := statement(q.SQL, q.Variables)
	if err != nil {
		return Result{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, q.Timeout, fmt.Errorf("the query timed out after %s", q.Timeout))
	defer cancel()
	var result Result
	done := make(chan error, 1)
	go func() {
		done <- withEngine(ctx, newWarehouse(s, q.Sources), func(conn *sql.Conn) (err error) {
			result, err = collect(ctx, conn, text)
			return err
		})
	}()
	select {
	case err = <-done:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return Result{}, context.Cause(ctx)
	} else if err != nil {
		return Result{}, err
	}
	return result, nil
}

// Validate compiles every check's SQL. It runs none, and reads no storage.
func Validate(ctx context.Context, cfg *config.Config) error {
	for _, source := range cfg.Sources {
		sample := wire.Manifest{Source: source.Name, Hour: hour.Of(time.Now()), Revision: 1}
		for _, check := range source.Checks.Own {
			if check.SQL == "" {
				continue
			}
			if err := compile(ctx, check.SQL, sample.Variables()); err != nil {
				return fmt.Errorf("source %s, check %s: %w", source.Name, check.Name, err)
			}
		}
	}
	return nil
}

func compile(ctx context.Context, text string, variables layout.Variables) error {
	text, err := statement(text, variables)
	if err != nil {
		return err
	}
	return withEngine(ctx, newWarehouse(nil, nil), func(conn *sql.Conn) error {
		_, err := conn.ExecContext(ctx, "EXPLAIN "+text)
		return err
	})
}

func collect(ctx context.Context, conn *sql.Conn, text string) (result Result, err error) {
	rows, err := conn.QueryContext(ctx, text)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	if result.Columns, err = rows.Columns(); err != nil {
		return result, err
	}
	for i, name := range result.Columns {
		result.Columns[i] = strings.NewReplacer(realDivision, "/", asTime, "").Replace(name)
	}
	var size config.Bytes
	for rows.Next() {
		row, into := make([]any, len(result.Columns)), make([]any, len(result.Columns))
		for i := range row {
			into[i] = &row[i]
		}
		if err := rows.Scan(into...); err != nil {
			return result, err
		}
		for i := range row {
			row[i] = plain(row[i])
			text, _ := row[i].(string)
			size += config.Bytes(valueBytes + len(text))
		}
		if result.Rows = append(result.Rows, row); len(result.Rows) > maxRows || size > maxResult {
			return result, fmt.Errorf("the result has more than %s or %s", words.Count(maxRows, "row"), maxResult)
		}
	}
	return result, rows.Err()
}

// plain spells the values that JSON has no form for.
func plain(value any) any {
	switch v := value.(type) {
	case []byte:
		return fmt.Sprintf("x'%x'", v)
	case float64:
		if math.IsInf(v, 0) {
			return fmt.Sprint(v)
		}
	}
	return value
}

// Spell writes one of a result's values for a reader.
func Spell(value any) string {
	switch v := value.(type) {
	case nil:
		return "NULL"
	case float64:
		return fmt.Sprintf("%.15g", v)
	}
	return fmt.Sprint(value)
}
