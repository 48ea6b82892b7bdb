package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/ops/replay"
	"github.com/hourgate/hourgate/internal/words"
)

const replayHelp = `Take JSON-lines files (plain, gzip, zstd, -) through the real pipeline.

Without a configuration, each record needs a time in "dt", a host in "hostname" and the host's
running number in "sequence". For other keys, give a configuration, which "hourgate init" can
write. Its fields, checks and loaders are used, but not its brokers or root.

Exit 1 means that an hour is bad or a load failed.`

// replaySettings is the configuration of a replay that was given none.
const replaySettings = `# For the commands that need storage only: status, gaps, sql and verify.
kafka: {brokers: [replay.invalid:9092]} # The embedded broker is gone.
storage: {root: %q}
sources: [{name: text, topics: [webrequest_text]}]
loaders: [{name: refine, type: refine}]
`

func replayCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "replay --out DIR FILE...", Short: "Take JSON-lines files (plain, gzip, zstd, -) through the real pipeline"}
	cmd.Long = replayHelp
	out := cmd.Flags().String("out", "", "`DIR` to use as the storage root")
	name := cmd.Flags().String("source", "", "the source to use, if the configuration has several")
	asJSON := cmd.Flags().Bool("json", false, "print CloudEvents, one a line")
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		if *out == "" || len(files) == 0 {
			return errors.New("replay needs --out DIR and at least one file, or - for standard input")
		}
		if g.configPath() == "" {
			if err := requireLocal(*out); err != nil {
				return fmt.Errorf("%w, unless --config says how to reach it", err)
			}
		}
		log, err := g.logger(slog.LevelWarn)
		if err != nil {
			return err
		}
		cfg, err := replayConfig(cmd.Context(), g)
		if err != nil {
			return err
		}
		source, err := findSource(cfg, *name)
		if err != nil {
			return err
		}
		options := replay.Options{Config: *cfg, Source: *source, Out: *out, Files: files, Log: log, Progress: io.Discard}
		if term.IsTerminal(int(os.Stderr.Fd())) {
			options.Progress = os.Stderr
		}
		result, err := replay.Run(cmd.Context(), options)
		if err != nil {
			return cmp.Or(cmd.Context().Err(), err)
		}
		for _, e := range result.Events {
			if !*asJSON {
				fmt.Println(show.Event(e))
			} else if err := printJSON(e); err != nil {
				return err
			}
		}
		if !*asJSON {
			show.Line(os.Stdout, "Read %s. The files are in %s", words.Count(result.Records, "record"), *out)
		}
		for _, warning := range result.Warnings {
			show.Line(os.Stderr, "warning: %s", warning)
		}
		if g.configPath() == "" {
			file, err := writeReplaySettings(*out)
			if err != nil {
				return err
			}
			if !*asJSON {
				show.Line(os.Stdout, "Look closer with: hourgate status --config %s", file)
			}
		}
		if !result.Sound() {
			return errNo
		}
		return nil
	}
	return cmd
}

func writeReplaySettings(out string) (file string, err error) {
	root, err := filepath.Abs(out)
	if err != nil {
		return "", err
	}
	file = filepath.Join(out, "hourgate-replay.yaml")
	return file, os.WriteFile(file, fmt.Appendf(nil, replaySettings, root), 0o640)
}

func replayConfig(ctx context.Context, g *globals) (*config.Config, error) {
	if g.configPath() != "" {
		return g.loadConfigAndQueries(ctx)
	}
	cfg := config.Default()
	cfg.Sources = []config.Source{config.DefaultSource("text", "webrequest_text")}
	cfg.Loaders = []config.Loader{config.DefaultLoader("refine", config.Refine)}
	return cfg, nil
}
