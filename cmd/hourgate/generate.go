package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/ops/feed"
	"github.com/hourgate/hourgate/internal/record/traffic"
	"github.com/hourgate/hourgate/internal/words"
)

func generateCommand(g *globals) *cobra.Command {
	const short = "Write realistic traffic with chosen faults, to a file or a topic"
	cmd := &cobra.Command{Use: "generate", Short: short, Long: short + ".\n\n" + traffic.FaultHelp, Args: cobra.NoArgs}
	var plan traffic.Plan
	flags := cmd.Flags()
	out := flags.String("out", "-", "`FILE` to write: plain, .gz, .zst, or - for standard output")
	topic := flags.String("topic", "", "topic to write instead, on the configuration's brokers")
	start := flags.String("start", "", "first `HOUR` (default: the latest that keeps the traffic in the past)")
	duration := flags.String("duration", "1h", "how long the traffic lasts")
	faults := flags.StringArray("fault", nil, "a fault; may be repeated")
	flags.IntVar(&plan.Hosts, "hosts", 20, "hosts in the fleet")
	flags.Float64Var(&plan.Rate, "rate", 10, "records for each second of traffic, from the whole fleet")
	flags.Uint64Var(&plan.Seed, "seed", 1, "the same seed and --start give the same bytes")
	flags.BoolVar(&plan.NoProcessID, "no-process-id", false, "leave out server_pid, as varnishkafka does")
	asJSON := flags.Bool("json", false, "print what was written as JSON; needs --out FILE or --topic")
	cmd.MarkFlagsMutuallyExclusive("out", "topic")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		fleet, err := newFleet(plan, *start, *duration, *faults)
		if err != nil {
			return err
		}
		switch {
		case *topic != "":
			err = sendFleet(cmd.Context(), g, *topic, fleet)
		case *out == "-" && *asJSON:
			return errors.New("--json needs --out FILE or --topic: the records would share standard output with it")
		case *out == "-":
			return feed.Write(cmd.Context(), os.Stdout, fleet.Records())
		case requireLocal(*out) != nil:
			return requireLocal(*out)
		default:
			err = feed.WriteFile(cmd.Context(), *out, fleet.Records())
		}
		if err != nil {
			return err
		}
		var written, lost int64
		for _, account := range fleet.Accounts() {
			written, lost = written+account.Delivered(), lost+account.Lost
		}
		to, first := cmp.Or(*topic, *out), hour.Of(fleet.Accounts()[0].Hour)
		if *asJSON {
			return printJSON(map[string]any{"to": to, "start": first.Time(), "records": written, "lost": lost})
		}
		show.Line(os.Stderr, "wrote %s to %s, from %s on; lost %d on purpose", words.Count(written, "record"), to, first, lost)
		return nil
	}
	return cmd
}

func newFleet(plan traffic.Plan, start, duration string, faults []string) (_ *traffic.Generator, err error) {
	if plan.Duration, err = config.ParseDuration(duration); err != nil {
		return nil, fmt.Errorf("--duration: %w", err)
	}
	first := hour.Of(time.Now().Add(-plan.Duration))
	if start != "" {
		if first, err = hour.Parse(start); err != nil {
			return nil, fmt.Errorf("--start: %w", err)
		}
	}
	plan.Start = first.Time()
	for _, text := range faults {
		fault, err := traffic.ParseFault(text, plan.Start)
		if err != nil {
			return nil, err
		}
		plan.Faults = append(plan.Faults, fault)
	}
	return traffic.New(plan)
}

func sendFleet(ctx context.Context, g *globals, name string, fleet *traffic.Generator) error {
	cfg, err := g.loadConfig()
	if err != nil {
		return err
	}
	cluster, err := kafka.Connect(ctx, cfg.Kafka)
	if err != nil {
		return err
	}
	defer cluster.Close()
	topic, err := feed.ToTopic(ctx, cluster, name)
	if err != nil {
		return err
	}
	defer topic.Close()
	for record := range fleet.Records() {
		if err := topic.Send(ctx, record.Value); err != nil {
			return err
		}
	}
	return topic.Flush(ctx)
}
