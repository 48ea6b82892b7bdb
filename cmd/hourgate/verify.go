package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/internal/ops/verify"
	"github.com/hourgate/hourgate/internal/words"
)

func verifyCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "verify SOURCE SPAN", Short: "Read hours' files again, and recount them against their manifests", Args: operands(2)}
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		span, err := parseSpan(args[1], verify.MaxHours)
		if err != nil {
			return err
		}
		t, err := g.target(args[0], openRootToRead)
		if err != nil {
			return err
		}
		defer t.Store.Close()
		results, err := verify.Run(cmd.Context(), t.Catalog, t.source, span.First, span.Last)
		if err != nil {
			return err
		}
		if !*asJSON {
			printVerified(results)
		} else if err := printJSON(map[string]any{"source": t.source.Name, "hours": results}); err != nil {
			return err
		}
		if slices.ContainsFunc(results, func(r *verify.Result) bool { return r.State == verify.Mismatch }) {
			return errNo
		}
		for _, r := range results {
			if r.State == verify.NotReady {
				return fmt.Errorf("hour %s is not ready; see why with: hourgate status %s %s", r.Hour, t.source.Name, r.Hour)
			}
		}
		return nil
	}
	return cmd
}

func printVerified(results []*verify.Result) {
	for _, r := range results {
		if r.Revision == 0 || r.State == verify.Purged {
			show.Line(os.Stdout, "%s: %s", r.Hour, r.State)
		} else {
			show.Line(os.Stdout, "%s: %s (revision %d, %s in %s)", r.Hour, r.State, r.Revision,
				words.Count(r.Records, "record"), words.Count(int64(r.Files), "file"))
		}
		for _, problem := range r.Problems {
			show.Line(os.Stdout, "  %s", problem)
		}
		for _, note := range r.Notes {
			show.Line(os.Stdout, "  note: %s", note)
		}
	}
}
