package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/query"
	"github.com/hourgate/hourgate/internal/storage/store"
)

func sqlCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "sql QUERY", Short: "Run a SELECT over the statistics tables"}
	source := cmd.Flags().String("source", "", "the value of ${source}, if the configuration has several")
	when := cmd.Flags().String("hour", "", "the `HOUR` that fills in ${year}, ${hour} and the like")
	timeout := cmd.Flags().String("timeout", "1m", "how long the query may take")
	asJSON := cmd.Flags().Bool("json", false, "print an array with an object for each row")
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w (put -- before a query that begins with a comment)", err)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New("sql needs the query as one argument: put it in quotes")
		}
		cfg, err := g.loadConfig()
		if err != nil {
			return err
		}
		q := query.Query{SQL: args[0], Sources: sourceNames(cfg)}
		if q.Timeout, err = config.ParseDuration(*timeout); err != nil {
			return fmt.Errorf("--timeout: %w", err)
		}
		s, err := openRootToRead(cfg.Storage.Root, backend.WithLogin(cfg.Storage.Kerberos, cfg.Storage.S3))
		if err != nil {
			return err
		}
		defer s.Close()
		if q.Variables, err = queryVariables(cfg, s, *source, *when); err != nil {
			return err
		}
		result, err := query.Run(cmd.Context(), s, q)
		if err != nil {
			return err
		}
		write, out := writeResultTable, bufio.NewWriter(os.Stdout)
		if *asJSON {
			write = writeResultJSON
		}
		return errors.Join(write(out, result), out.Flush())
	}
	return cmd
}

// queryVariables are those that a check of the hour gets. An hour that is not ready has fewer.
func queryVariables(cfg *config.Config, s store.Store, name, when string) (layout.Variables, error) {
	if name == "" && when == "" {
		return nil, nil
	}
	source, err := findSource(cfg, name)
	if err != nil {
		return nil, err
	}
	if when == "" {
		return layout.Variables{"source": source.Name}, nil
	}
	h, err := hour.Parse(when)
	if err != nil {
		return nil, fmt.Errorf("--hour: %w", err)
	}
	manifest, err := catalog.Catalog{Store: s, Names: layout.For(cfg.Name, source)}.Latest(h)
	if manifest == nil {
		return layout.HourVariables(source.Name, h), err
	}
	return manifest.Variables(), err
}

func writeResultTable(out io.Writer, result query.Result) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	cells := make([]string, len(result.Columns))
	for i, name := range result.Columns {
		cells[i] = show.Safe(name)
	}
	fmt.Fprintln(table, strings.Join(cells, "\t"))
	for _, row := range result.Rows {
		for i, value := range row {
			cells[i] = show.Safe(query.Spell(value))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

func writeResultJSON(out io.Writer, result query.Result) error {
	objects := make([]map[string]any, len(result.Rows))
	for i, row := range result.Rows {
		objects[i] = map[string]any{}
		for j, name := range result.Columns {
			if _, taken := objects[i][name]; taken {
				return fmt.Errorf("two columns are named %q; rename one with AS", name)
			}
			objects[i][name] = row[j]
		}
	}
	return json.NewEncoder(out).Encode(objects)
}

func runQueryCommand() *cobra.Command {
	return &cobra.Command{
		Use: query.ChildCommand, Short: "Run one check's query for the daemon", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return query.Serve(cmd.Context(), os.Stdin, os.Stdout) },
	}
}

// loadConfigAndQueries also refuses a check whose SQL does not compile. Commands that run no check
// leave that out, so that they work while it is being mended.
func (g *globals) loadConfigAndQueries(ctx context.Context) (*config.Config, error) {
	cfg, err := g.loadConfig()
	if err != nil {
		return nil, err
	}
	if err := query.Validate(ctx, cfg); err != nil {
		return nil, fmt.Errorf("%s: %w", g.configPath(), err)
	}
	return cfg, nil
}
