package sinks

import (
	"context"
	"os"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/store"
	"github.com/hourgate/hourgate/sinks/internal/launcher"
	"github.com/hourgate/hourgate/sinks/internal/refine"
)

// Launch is the body of the hidden command `hourgate launch`, which Run starts for each attempt. It
// reads a job on standard input, and nothing else may write to standard output.
func Launch(ctx context.Context) error {
	return launcher.Serve(ctx, os.Stdin, os.Stdout, map[string]launcher.Type{config.Refine: runRefine})
}

func runRefine(ctx context.Context, job launcher.Job) (launcher.Result, error) {
	s, err := store.Open(job.Root, store.WithKerberos(job.Kerberos))
	if err != nil {
		return launcher.Result{}, err
	}
	defer s.Close()
	r, err := refine.Run(ctx, refine.Job{Store: s, Manifest: job.Manifest, Fields: job.Fields, Properties: job.Properties, Dir: job.Dir})
	if err != nil {
		return launcher.Result{}, err
	}
	return launcher.Result{Counts: map[string]int64{"rows": r.Rows, "duplicates": r.Duplicates, "odd": r.Odd}}, nil
}
