package main

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/hourgate/hourgate/internal/config"
)

// ownColumns are what a user might keep of the generated records. DuckDB has an expression for each type.
var ownColumns = []config.Column{
	{Name: "ts", From: "dt", Type: config.TypeTimestamp},
	{Name: "host", From: "hostname", Type: config.TypeString},
	{Name: "n", From: "sequence", Type: config.TypeBigInt},
	{Name: "ip", Type: config.TypeString},
	{Name: "method", From: "http_method", Type: config.TypeString},
	{Name: "site", From: "uri_host", Type: config.TypeString},
	{Name: "path", From: "uri_path", Type: config.TypeString},
	{Name: "query", From: "uri_query", Type: config.TypeString},
	{Name: "status", From: "http_status", Type: config.TypeBigInt},
	{Name: "bytes", From: "response_size", Type: config.TypeBigInt},
	{Name: "seconds", From: "time_firstbyte", Type: config.TypeDouble},
	{Name: "cache_status", Type: config.TypeString},
	{Name: "content_type", Type: config.TypeString},
	{Name: "referer", Type: config.TypeString},
	{Name: "user_agent", Type: config.TypeString},
}

// columns compares refine of the user's own columns with DuckDB, which makes the same table.
func (c *comparison) columns(ctx context.Context) error {
	if err := c.needLanded(ctx); err != nil {
		return err
	}
	columns, err := json.Marshal(ownColumns)
	if err != nil {
		return err
	}
	loader := config.Loader{Name: "requests", Type: config.Refine, Columns: ownColumns}
	ours, err := c.load(ctx, loader.Name, fmt.Sprintf("columns: %s", columns))
	if err != nil {
		return fmt.Errorf("hourgate: %w", err)
	}
	digest := duckDB("digest-columns")
	refined, err := c.digestRefined(ctx, digest, filepath.Join(c.imported.root(), c.imported.Names.Output(&loader, theHour)))
	if err != nil {
		return err
	}
	theirs, err := c.distinct(ctx, duckDB("columns", string(columns)), digest, refined)
	if err != nil {
		return fmt.Errorf("DuckDB: %w", err)
	}
	figures, goals := newCosts(), newTargets()
	figures.enter("hourgate", ours)
	figures.enter("DuckDB", theirs)
	goals.memory("peak memory", float64(ours.peak), 512e6)
	goals.ratio("CPU, hourgate ÷ DuckDB", ours.microseconds()/theirs.microseconds(), 0.7)
	fmt.Printf("\nThe two tables agree: %s rows, with the sum %s.\n", count(refined.Rows), refined.Sum)
	figures.print()
	goals.print()
	return nil
}
