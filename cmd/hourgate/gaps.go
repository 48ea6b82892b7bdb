package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

func gapsCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "gaps SOURCE HOUR", Short: "List the ranges of numbers that an hour misses", Args: operands(2)}
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		h, err := hour.Parse(args[1])
		if err != nil {
			return err
		}
		t, err := g.target(args[0], openRootToRead)
		if err != nil {
			return err
		}
		defer t.Store.Close()
		m, err := t.Latest(h)
		if err != nil {
			return err
		} else if m == nil {
			return fmt.Errorf("hour %s is not ready; see why with: hourgate status %s %s", h, t.source.Name, h)
		}
		gaps, err := t.Gaps(h)
		if err != nil {
			return err
		} else if gaps == nil {
			return fmt.Errorf("%s is missing", t.Store.URL(t.Names.Gaps(h)))
		}
		if *asJSON {
			return printJSON(map[string]any{
				"source": m.Source, "hour": h, "revision": m.Revision, "count_missing": m.Stats.CountMissing,
				"total": gaps.Total, "cut": int64(len(gaps.Gaps)) < gaps.Total, "gaps": append([]wire.Gap{}, gaps.Gaps...),
			})
		}
		show.Gaps(os.Stdout, m, gaps)
		return nil
	}
	return cmd
}
