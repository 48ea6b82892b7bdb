package sinks

import (
	"context"
	"os"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/sinks/internal/hive"
	"github.com/hourgate/hourgate/sinks/internal/jobs"
)

// DDL returns the statements that create the tables in Hive or Spark. It connects to nothing.
func DDL(c *config.Config) ([]string, error) {
	root, err := backend.RootURL(c.Storage.Root)
	if err != nil {
		return nil, err
	}
	return hive.DDL(c, root)
}

// RefineShare is the body of the hidden command `hourgate refine-share`, which Spark's executors run.
func RefineShare(ctx context.Context, step, share string) error {
	return jobs.RefineShare(ctx, step, share, os.Stdin, os.Stdout)
}
