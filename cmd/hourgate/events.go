package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/subscription"
)

func eventsCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "events", Short: "Print events", Args: cobra.NoArgs}
	follow := cmd.Flags().Bool("follow", false, "wait for new events, and print only those")
	fromStart := cmd.Flags().Bool("from-start", false, "with --follow, print the earlier events first")
	sources := cmd.Flags().StringSlice("source", nil, "only these sources")
	typeNames := cmd.Flags().StringSlice("type", nil, "only these types, such as partition-good")
	asJSON := cmd.Flags().Bool("json", false, "print CloudEvents, one a line")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cfg, err := g.loadConfig()
		if err != nil {
			return err
		}
		filter, err := cfg.Filter(*sources, *typeNames)
		if err != nil {
			return err
		}
		cluster, err := kafka.Connect(cmd.Context(), cfg.Kafka)
		if err != nil {
			return err
		}
		defer cluster.Close()
		topic, from := layout.EventsTopic(cfg.Name), kafka.Oldest
		switch _, err := cluster.Logs(cmd.Context(), topic); {
		case errors.Is(err, kafka.ErrNoTopic):
			err = fmt.Errorf("%w: hourgate run makes it when it first starts with the name %q", err, cfg.Name)
			if !*follow {
				return err
			}
			show.Line(os.Stderr, "Waiting: %v.", err)
			if err := awaitTopic(cmd.Context(), cluster, topic); err != nil {
				return unlessStopped(cmd.Context(), err)
			}
		case err != nil:
			return err
		case *follow && !*fromStart:
			from = kafka.Newest
		}
		printEvent := func(offset int64, value []byte) error {
			e, err := subscription.Decode(value)
			switch {
			case err != nil:
				_, err = fmt.Fprintf(os.Stderr, "passed over offset %d of %s: %v\n", offset, topic, err)
			case !filter.Passes(e):
			case *asJSON:
				err = printJSON(json.RawMessage(value))
			default:
				_, err = fmt.Println(e.Time.Format(time.RFC3339), show.Event(e))
			}
			return err
		}
		if *follow {
			return unlessStopped(cmd.Context(), cluster.Follow(cmd.Context(), topic, from, printEvent))
		}
		return cluster.Events(cmd.Context(), topic, printEvent)
	}
	return cmd
}

// awaitTopic lets a subscriber start before the daemon's first run, or at the same moment.
func awaitTopic(ctx context.Context, cluster *kafka.Cluster, topic string) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
		}
		if _, err := cluster.Logs(ctx, topic); !errors.Is(err, kafka.ErrNoTopic) {
			return err
		}
	}
}
