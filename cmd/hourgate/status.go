package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/attention"
	"github.com/hourgate/hourgate/internal/ops/report"
	"github.com/hourgate/hourgate/internal/storage/backend"
)

const maxStatusHours = 10_000

func statusCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use: "status [SOURCE [SPAN]]", Short: "Show what needs somebody, some hours, or why one hour is not ready, good or bad",
		Args: cobra.MaximumNArgs(2),
	}
	count := cmd.Flags().Int("hours", 24, "how many ready hours to list")
	hosts := cmd.Flags().Int("hosts", 10, "how many hosts of one hour to list, the worst first")
	bad := cmd.Flags().Bool("bad", false, "list only what needs somebody, and exit with 1 if anything does")
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if *count < 1 || *count > maxStatusHours {
			return fmt.Errorf("--hours must be from 1 to %d", maxStatusHours)
		}
		if *hosts < 0 {
			return errors.New("--hosts cannot be negative")
		}
		if *bad && len(args) == 2 {
			return errors.New("--bad takes no span: it looks at the last week, or reopen_window if that is longer")
		}
		cfg, err := g.loadConfig()
		if err != nil {
			return err
		}
		sources := cfg.Sources
		if len(args) > 0 {
			source, err := findSource(cfg, args[0])
			if err != nil {
				return err
			}
			sources = []config.Source{*source}
		}
		s, err := openRootToRead(cfg.Storage.Root, backend.WithLogin(cfg.Storage.Kerberos, cfg.Storage.S3))
		if err != nil {
			return err
		}
		defer s.Close()
		commands := report.CommandsFor(g.config)
		if *bad {
			return printAttention(attention.Finder{Config: cfg, Commands: commands}.Read(s, sources), *asJSON)
		}
		reports := make([]*report.Source, len(sources))
		for i := range sources {
			reader := report.NewReader(cfg, &sources[i], s)
			if reader.Commands = commands; len(args) == 2 {
				return printSpan(reader, args[1], *hosts, *asJSON)
			}
			if reports[i], err = reader.Recent(*count); err != nil {
				return err
			}
		}
		if *asJSON {
			return printJSON(reports)
		}
		show.Table(os.Stdout, reports...)
		return nil
	}
	return cmd
}

func printAttention(items []attention.Item, asJSON bool) error {
	if !asJSON {
		show.Attention(os.Stdout, items)
	} else if err := printJSON(items); err != nil {
		return err
	}
	if len(items) > 0 {
		return errNo
	}
	return nil
}

// printSpan explains one hour, or prints a line for each of several.
func printSpan(reader report.Reader, text string, hosts int, asJSON bool) error {
	span, err := hour.ParseSpan(text)
	if err != nil {
		return err
	}
	var found *report.Source
	switch n := span.Len(); {
	case n > maxStatusHours:
		err = fmt.Errorf("the span has %d hours, and the most is %d: take it in parts", n, maxStatusHours)
	case n == 1:
		found, err = reader.One(span.First)
	default:
		found, err = reader.Span(span)
	}
	switch {
	case err != nil:
	case asJSON:
		err = printJSON(found)
	case span.Len() == 1:
		show.Details(os.Stdout, found, hosts)
		show.Steps(os.Stdout, attention.Steps(reader.Commands, found))
	default:
		show.Table(os.Stdout, found)
	}
	if err == nil && slices.ContainsFunc(found.Hours, func(h report.Hour) bool { return h.State == string(event.Bad) }) {
		return errNo
	}
	return err
}
