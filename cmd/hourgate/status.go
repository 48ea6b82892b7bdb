package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/report"
	"github.com/hourgate/hourgate/internal/storage/backend"
)

const maxStatusHours = 10_000

func statusCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use: "status [SOURCE [HOUR]]", Short: "Show recent hours, or why one hour is not ready, good or bad",
		Args: cobra.MaximumNArgs(2),
	}
	count := cmd.Flags().Int("hours", 24, "how many ready hours to list")
	hosts := cmd.Flags().Int("hosts", 10, "how many hosts of one hour to list, the worst first")
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if *count < 1 || *count > maxStatusHours {
			return fmt.Errorf("--hours must be from 1 to %d", maxStatusHours)
		}
		if *hosts < 0 {
			return errors.New("--hosts cannot be negative")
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
		if len(args) == 2 {
			return printHour(report.NewReader(cfg, &sources[0], s), args[1], *hosts, *asJSON)
		}
		reports := make([]*report.Source, len(sources))
		for i := range sources {
			if reports[i], err = report.NewReader(cfg, &sources[i], s).Recent(*count); err != nil {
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

func printHour(reader report.Reader, text string, hosts int, asJSON bool) error {
	h, err := hour.Parse(text)
	if err != nil {
		return err
	}
	report, err := reader.One(h)
	if err != nil {
		return err
	}
	if !asJSON {
		show.Details(os.Stdout, report, hosts)
	} else if err := printJSON(report); err != nil {
		return err
	}
	if report.Hours[0].State == string(event.Bad) {
		return errNo
	}
	return nil
}
