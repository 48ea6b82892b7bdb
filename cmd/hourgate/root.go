package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/internal/config"
)

// globals are the flags that every command takes.
type globals struct {
	config, logFormat, logLevel string
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use: "hourgate", Long: overview, Version: buildVersion(),
		SilenceErrors: true, SilenceUsage: true,
		Args: cobra.ArbitraryArgs, RunE: needSubcommand,
	}
	g := &globals{}
	flags := root.PersistentFlags()
	flags.StringVar(&g.config, "config", "", "configuration `FILE` (default $HOURGATE_CONFIG)")
	flags.StringVar(&g.logFormat, "log-format", "text", "text or json")
	flags.StringVar(&g.logLevel, "log-level", "", "debug, info, warn or error (default info for run, otherwise warn)")
	addGroup(root, "Run", initCommand(g), runCommand(g), configCommand(g))
	addGroup(root, "Try", demoCommand(g), replayCommand(g), generateCommand(g))
	addGroup(root, "Look", statusCommand(g), gapsCommand(g), eventsCommand(g), waitCommand(g), sqlCommand(g), verifyCommand(g))
	addGroup(root, "Operate", append(rulingCommands(g), rerunCommand(g), purgeCommand(g), retireCommand(g), resyncCommand(g))...)
	addGroup(root, "Migrate", camusCommand(g), historyCommand(g), ddlCommand(g))
	root.AddCommand(launchCommand(), runQueryCommand(), refineShareCommand())
	for _, cmd := range allCommands(root) {
		addExamples(cmd)
		g.addCompletion(cmd)
	}
	return root
}

func needSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		fmt.Fprint(os.Stderr, cmd.UsageString(), "\n")
		return errors.New("name a command")
	}
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %q?", args[0], near[0])
	}
	return fmt.Errorf("unknown command %q; see %s --help", args[0], cmd.CommandPath())
}

func (g *globals) configPath() string { return cmp.Or(g.config, os.Getenv("HOURGATE_CONFIG")) }

func (g *globals) loadConfig() (*config.Config, error) {
	if g.configPath() == "" {
		return nil, errors.New("no configuration: give --config FILE, or set HOURGATE_CONFIG")
	}
	return config.Load(g.configPath())
}

func (g *globals) logger(level slog.Level) (*slog.Logger, error) {
	if g.logLevel != "" && level.UnmarshalText([]byte(g.logLevel)) != nil {
		return nil, fmt.Errorf("--log-level must be debug, info, warn or error, not %q", g.logLevel)
	}
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Value.Kind() == slog.KindTime { // Hours are UTC, so the log is too.
			a.Value = slog.TimeValue(a.Value.Time().UTC())
		}
		return a
	}}
	switch g.logFormat {
	case "text":
		return slog.New(slog.NewTextHandler(os.Stderr, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(os.Stderr, options)), nil
	default:
		return nil, fmt.Errorf("--log-format must be text or json, not %q", g.logFormat)
	}
}

// findSource takes an empty name for the only source.
func findSource(cfg *config.Config, name string) (*config.Source, error) {
	if name == "" && len(cfg.Sources) == 1 {
		return &cfg.Sources[0], nil
	}
	if source := cfg.Source(name); source != nil {
		return source, nil
	}
	names := strings.Join(sourceNames(cfg), ", ")
	if name == "" {
		return nil, fmt.Errorf("choose a source with --source: the configuration has %s", names)
	}
	return nil, fmt.Errorf("there is no source %q: the configuration has %s", name, names)
}

func sourceNames(cfg *config.Config) []string {
	var names []string
	for _, source := range cfg.Sources {
		names = append(names, source.Name)
	}
	return names
}

func printJSON(value any) error { return json.NewEncoder(os.Stdout).Encode(value) }
