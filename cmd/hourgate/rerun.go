package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/operator"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
	"github.com/hourgate/hourgate/sinks"
)

func rerunCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "rerun LOADER SOURCE SPAN", Short: "Run a loader again, or backfill", Args: operands(3)}
	o := orderFlags(cmd)
	dryRun := cmd.Flags().Bool("dry-run", false, "run only configure, here, and print each hour's finished job")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		span, err := parseSpan(args[2], wire.MaxRerunHours)
		if err != nil {
			return err
		}
		t, err := g.target(args[1], openRootToRead)
		if err != nil {
			return err
		}
		defer t.Store.Close()
		l, err := t.loader(args[0])
		if err != nil {
			return err
		}
		due, left, why, err := operator.Loadable(t.Catalog, l, span)
		switch {
		case err != nil:
			return err
		case len(due) == 0 && len(left) == 0:
			return t.noneReady(span)
		case len(due) == 0 && (l.Iceberg == nil || *dryRun):
			fmt.Fprintf(os.Stderr, "Nothing to load: %s. See: hourgate status %s %s\n", why, t.source.Name, l.SpanOf(left[0]))
			return errNo
		case *dryRun:
			return t.printJobs(cmd.Context(), l, due, o.asJSON)
		}
		if err := operator.Rerun(cmd.Context(), t.config.Kafka, t.Catalog, whoAmI(), wire.Rerun{Loader: l.Name, First: span.First, Last: span.Last}, o.timeout); err != nil {
			return err
		}
		if o.asJSON {
			return printJSON(map[string]any{"loader": l.Name, "source": t.source.Name, "queued": due, "left_out": left})
		}
		show.Line(os.Stdout, "Queued %s of %s for %s. Follow them with: hourgate status %[2]s", words.Count(int64(len(due)), l.Every), t.source.Name, l.Name)
		if len(left) > 0 && l.Iceberg != nil {
			show.Line(os.Stdout, "Bad hours are taken out of the table again.")
		}
		if len(left) > 0 {
			show.Line(os.Stdout, "Left out %s; the first because %s.", words.Count(int64(len(left)), l.Every), why)
		}
		return nil
	}
	return cmd
}

func (t *target) printJobs(ctx context.Context, l *config.Loader, hours []hour.Hour, compact bool) error {
	for _, h := range hours {
		m, err := t.Input(l, h)
		if m == nil {
			return errors.Join(fmt.Errorf("cannot read the manifest of %s", h), err)
		}
		job, err := sinks.DryRun(ctx, t.config, t.source, t.Store, l, m)
		if err != nil {
			return fmt.Errorf("%s: %w", h, err)
		}
		if compact {
			err = printJSON(job)
		} else {
			_, err = os.Stdout.Write(wire.Marshal(job))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
