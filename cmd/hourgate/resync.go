package main

import (
	"errors"
	"os"
	"path"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/internal/ops/operator"
	"github.com/hourgate/hourgate/internal/words"
)

func resyncCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "resync SOURCE", Short: "Import again from the gate's offsets, after commits were lost", Args: operands(1)}
	o := orderFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t, err := g.target(args[0], openRootToRead)
		if err != nil {
			return err
		}
		defer t.Store.Close()
		rewinds, err := operator.Gate{Kafka: t.config.Kafka, Source: t.source, Catalog: t.Catalog}.Resync(cmd.Context(), o.timeout)
		if o.asJSON {
			return errors.Join(err, printJSON(append([]operator.Rewind{}, rewinds...)))
		}
		for _, r := range rewinds {
			show.Line(os.Stdout, "%s goes on from offset %d.", r.Label(), r.Offset)
			if len(r.Kept) > 0 {
				dir, _ := path.Split(r.Kept[0])
				show.Line(os.Stdout, "  Kafka no longer has all of its offsets, so their hours will fail coverage. Kept %s with them in %s",
					words.Count(int64(len(r.Kept)), "staged file"), dir)
			}
		}
		if len(rewinds) == 0 && err == nil {
			show.Line(os.Stdout, "Every partition of %s follows on from the gate's offsets: there is nothing to do.", args[0])
		}
		return err
	}
	return cmd
}
