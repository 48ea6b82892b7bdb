package main

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/wait"
)

func waitCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "wait SOURCE HOUR", Short: "Block until an hour is ready, good or loaded", Args: operands(2)}
	goal := cmd.Flags().String("for", config.WhenGood, "ready, good, or the name of a loader")
	timeoutText := cmd.Flags().String("timeout", "", "give up after `DURATION`, with exit 1; 0 looks once (default: never)")
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		h, err := hour.Parse(args[1])
		if err != nil {
			return err
		}
		var expired <-chan time.Time
		if *timeoutText != "" {
			timeout, err := config.ParseDuration(*timeoutText)
			if err != nil {
				return fmt.Errorf("--timeout: %w", err)
			}
			expired = time.After(timeout)
		}
		t, err := g.target(args[0], openRootToRead)
		if err != nil {
			return err
		}
		defer t.Store.Close()
		if *goal != config.WhenGood && *goal != config.WhenReady {
			if _, err := t.loader(*goal); err != nil {
				return fmt.Errorf("--for takes ready, good or a loader: %w", err)
			}
		}
		waiter := wait.Waiter{Catalog: t.Catalog, Config: t.config, Source: t.source}
		result, err := waiter.Wait(cmd.Context(), h, *goal, expired, func(state string) {
			show.Line(os.Stderr, "Waiting: %s %s %s.", t.source.Name, h, state)
		})
		switch {
		case err != nil:
			return err
		case *asJSON:
			err = printJSON(result)
		case result.Reached || result.Purged:
			show.Line(os.Stdout, "%s %s %s.", result.Source, h, result.State)
		default:
			show.Line(os.Stdout, "Timed out: %s %s %s. See: hourgate status %[1]s %[2]s", result.Source, h, result.State)
		}
		if !result.Reached {
			return cmp.Or(err, errNo)
		}
		return err
	}
	return cmd
}
