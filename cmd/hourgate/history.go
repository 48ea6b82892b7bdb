package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/internal/ops/history"
	"github.com/hourgate/hourgate/internal/storage/backend"
)

func historyCommand(g *globals) *cobra.Command {
	parent := &cobra.Command{Use: "history", Short: "Bring in past hourly figures", Args: cobra.ArbitraryArgs, RunE: needSubcommand}
	cmd := &cobra.Command{Use: "import SOURCE FILE", Short: "Import hourly figures from a CSV or TSV file, so that drift has a baseline", Args: operands(2)}
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		t, err := g.target(args[0], backend.Open)
		if err != nil {
			return err
		}
		defer t.Store.Close()
		input := os.Stdin
		if args[1] != "-" {
			if input, err = os.Open(args[1]); err != nil {
				return err
			}
			defer func() { _ = input.Close() }()
		}
		summary, err := history.Import(t.Catalog, t.source, input)
		if err != nil {
			return fmt.Errorf("nothing was imported from %s: %w", args[1], err)
		}
		if *asJSON {
			return printJSON(summary)
		}
		for _, sentence := range summary.Sentences() {
			show.Line(os.Stdout, "%s", sentence)
		}
		return nil
	}
	parent.AddCommand(cmd)
	return parent
}
