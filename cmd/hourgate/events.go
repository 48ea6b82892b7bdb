package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/layout"
)

func eventsCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "events", Short: "Print events", Args: cobra.NoArgs}
	follow := cmd.Flags().Bool("follow", false, "wait for new events, and print only those")
	fromStart := cmd.Flags().Bool("from-start", false, "with --follow, print the earlier events first")
	sources := cmd.Flags().StringSlice("source", nil, "only these sources")
	typeNames := cmd.Flags().StringSlice("type", nil, "only these types, such as partition-good")
	asJSON := cmd.Flags().Bool("json", false, "print CloudEvents, one a line")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		types, err := parseTypes(*typeNames)
		if err != nil {
			return err
		}
		cfg, err := g.loadConfig()
		if err != nil {
			return err
		}
		for _, name := range *sources {
			if _, err := findSource(cfg, name); err != nil {
				return err
			}
		}
		cluster, err := kafka.Connect(cmd.Context(), cfg.Kafka)
		if err != nil {
			return err
		}
		defer cluster.Close()
		topic, from := layout.EventsTopic(cfg.Name), kafka.EventsFrom{Follow: *follow}
		if *follow && !*fromStart {
			logs, err := cluster.Logs(cmd.Context(), topic)
			if err != nil {
				return err
			}
			from.Offset = logs[0].End
		}
		err = cluster.Events(cmd.Context(), topic, from, func(offset int64, value []byte) error {
			var e event.Event
			err := json.Unmarshal(value, &e)
			switch {
			case err != nil:
				return fmt.Errorf("offset %d of %s is not an event: %w", offset, topic, err)
			case !passes(*sources, e.Data.Source) || !passes(types, e.Type):
			case *asJSON:
				err = printJSON(json.RawMessage(value))
			default:
				_, err = fmt.Println(e.Time.Format(time.RFC3339), show.Event(e))
			}
			return err
		})
		if *follow {
			return unlessStopped(cmd, err)
		}
		return err
	}
	return cmd
}

func parseTypes(names []string) ([]event.Type, error) {
	known := []event.Type{event.PartitionReady, event.PartitionGood, event.PartitionBad, event.LoadSucceeded, event.LoadFailed}
	var types []event.Type
	for _, name := range names {
		kind := event.Type("hourgate." + strings.TrimPrefix(name, "hourgate."))
		if !slices.Contains(known, kind) {
			return nil, fmt.Errorf("unknown event type %q; the types are %v", name, known)
		}
		types = append(types, kind)
	}
	return types, nil
}

func passes[T comparable](filter []T, value T) bool {
	return len(filter) == 0 || slices.Contains(filter, value)
}
