package sinks

import (
	"context"
	"os"
	"path"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/sinks/internal/jobs"
	"github.com/hourgate/hourgate/sinks/internal/launcher"
)

var types = map[string]launcher.Type{
	config.Refine:    jobs.Refine,
	config.Command:   jobs.Command,
	config.MapReduce: jobs.MapReduce,
	config.Spark:     jobs.Spark,
	config.Hive:      jobs.Hive,
}

// Launch is the body of the hidden command `hourgate launch`, which Run starts for each attempt. It
// reads a job on standard input, and nothing else may write to standard output.
func Launch(ctx context.Context) error { return launcher.Serve(ctx, os.Stdin, os.Stdout, types) }

// DryRun configures a job in a launcher, and returns the finished document or the reason to skip it.
// It changes nothing, and needs no Kafka.
func DryRun(ctx context.Context, cfg *config.Config, source *config.Source, s store.Store, l *config.Loader, m *wire.Manifest) (any, error) {
	job := launcher.NewJob(cfg, source, s, l, m, "")
	if job.DryRun = true; l.OutputPath() != "" {
		job.Dir = path.Join(layout.For(cfg.Name, source).LoadWork(), "dry-run")
	}
	result, err := launcher.Run(ctx, job, launcher.Watch{Log: os.Stderr})
	if result.Skipped != "" {
		return map[string]string{"skip": result.Skipped}, err
	}
	return result.Document, err
}
