package main

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
)

// addCompletion offers what the command's usage line names. It reads the configuration, and connects
// to nothing, so that a shell never hangs.
func (g *globals) addCompletion(cmd *cobra.Command) {
	if cmd.HasSubCommands() {
		return
	}
	usage := strings.Fields(cmd.Use)[1:]
	cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if strings.Contains(cmd.Use, "FILE...") || len(args) < len(usage) && usage[len(args)] == "FILE" {
			return nil, cobra.ShellCompDirectiveDefault
		}
		if len(args) >= len(usage) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		kind, _, _ := strings.Cut(strings.Trim(usage[len(args)], "[]"), "[")
		return g.candidates(kind), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
	for _, flag := range []string{"source", "hour", "for"} {
		// Most commands lack the flag, which is the only error.
		_ = cmd.RegisterFlagCompletionFunc(flag, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return g.candidates(strings.ToUpper(flag)), cobra.ShellCompDirectiveNoFileComp
		})
	}
}

func (g *globals) candidates(kind string) (names []string) {
	cfg, err := g.loadConfig()
	if err != nil {
		cfg = config.Default()
	}
	switch kind {
	case "SOURCE":
		return sourceNames(cfg)
	case "HOUR", "SPAN":
		for age := range hour.Hour(24) {
			names = append(names, (hour.Of(time.Now()) - age).String())
		}
	case "FOR":
		return append([]string{config.WhenReady, config.WhenGood}, g.candidates("LOADER")...)
	case "LOADER":
		for _, l := range cfg.Loaders {
			names = append(names, l.Name)
		}
	}
	return names
}
