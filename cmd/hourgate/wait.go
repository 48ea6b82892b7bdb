package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/ops/operator"
	"github.com/hourgate/hourgate/internal/ops/wait"
	"github.com/hourgate/hourgate/internal/storage/layout"
)

func waitCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "wait SOURCES SPAN", Short: "Block until hours are ready, good or loaded, in one source or in A,B", Args: operands(2)}
	goal := cmd.Flags().String("for", config.WhenGood, "ready, good, or the name of a loader")
	timeoutText := cmd.Flags().String("timeout", "", "give up after `DURATION`, with exit 1; 0 looks once (default: never)")
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		span, err := parseSpan(args[1], operator.MaxHours)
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
		names := strings.FieldsFunc(args[0], func(r rune) bool { return r == ',' || r == ' ' })
		if len(names) == 0 {
			names = []string{""}
		}
		t, err := g.target(names[0], openRootToRead)
		if err != nil {
			return err
		}
		defer t.Store.Close()
		waiters, err := t.waiters(names, *goal)
		if err != nil {
			return err
		}
		results, err := wait.Wait(cmd.Context(), waiters, span, *goal, expired, func(r wait.Result) {
			show.Line(os.Stderr, "Waiting: %s %s %s.", r.Source, r.Hour, r.State)
		})
		result, alone := results[len(results)-1], len(names) == 1 && span.Len() == 1
		switch {
		case err != nil:
			return err
		case *asJSON && alone:
			err = printJSON(result)
		case *asJSON:
			err = printJSON(map[string]any{"for": *goal, "reached": result.Reached, "hours": results})
		case result.Reached && !alone:
			show.Line(os.Stdout, "Every hour of %s in %s %s.", span, args[0], result.State)
		case result.Reached || result.Purged:
			show.Line(os.Stdout, "%s %s %s.", result.Source, result.Hour, result.State)
		default:
			about := cmp.Or(t.config.Loader(*goal), &config.Loader{}).SpanOf(result.Hour)
			show.Line(os.Stdout, "Timed out: %s %s %s. See: hourgate status %[1]s %[4]s", result.Source, result.Hour, result.State, about)
		}
		if !result.Reached {
			return cmp.Or(err, errNo)
		}
		return err
	}
	return cmd
}

// waiters returns one for each of some sources, which share the target's storage.
func (t *target) waiters(names []string, goal string) (waiters []wait.Waiter, err error) {
	for _, name := range names {
		other := *t
		if other.source, err = findSource(t.config, name); err != nil {
			return nil, err
		}
		if goal != config.WhenGood && goal != config.WhenReady {
			if _, err := other.loader(goal); err != nil {
				return nil, fmt.Errorf("--for takes ready, good or a loader: %w", err)
			}
		}
		other.Names = layout.For(t.config.Name, other.source)
		waiters = append(waiters, wait.Waiter{Catalog: other.Catalog, Config: t.config, Source: other.source})
	}
	return waiters, nil
}
