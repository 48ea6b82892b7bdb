package jobs

import (
	"context"

	"github.com/hourgate/hourgate/sinks/internal/launcher"
	"github.com/hourgate/hourgate/sinks/internal/refine"
)

// Refine writes the refined table.
var Refine = launcher.Type{Run: runRefine}

func runRefine(ctx context.Context, t *launcher.Task) (launcher.Result, error) {
	s, err := t.OpenStore()
	if err != nil {
		return launcher.Result{}, err
	}
	defer s.Close()
	r, err := refine.Run(ctx, refine.Job{Store: s, Manifest: t.Manifest, Fields: t.Fields, Properties: t.Properties, Dir: t.Dir})
	if err != nil {
		return launcher.Result{}, err
	}
	return launcher.Result{Counts: map[string]int64{"rows": r.Rows, "duplicates": r.Duplicates, "odd": r.Odd}}, nil
}
