package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/ops/infer"
	"github.com/hourgate/hourgate/internal/ops/input"
)

const initHelp = `Write a configuration from a sample of your JSON logs.

It reads the first records of the files (plain, gzip, zstd, -) or the newest of a topic, 10,000 at
most, and prints a configuration that replay and run accept. That has the names of your keys, and
none of their values. Where the sample leaves doubt, a field is null and a comment says why.

For brokers that need TLS or a login, give --config with such a "kafka" section in place of --brokers.`

func initCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "init FILE... | --brokers B --topic T", Short: "Write a configuration from a sample of your JSON logs", Long: initHelp}
	brokers := cmd.Flags().StringSlice("brokers", nil, "brokers to sample, as `HOST:PORT`, separated by commas")
	topic := cmd.Flags().String("topic", "", "topic to sample, in place of files")
	cmd.RunE = func(cmd *cobra.Command, files []string) (err error) {
		var sample [][]byte
		var from infer.Origin
		switch {
		case len(files) > 0 && *topic == "" && len(*brokers) == 0:
			sample, err = input.Sample(cmd.Context(), files, infer.MaxRecords, infer.MaxBytes)
		case len(files) == 0 && *topic != "" && (len(*brokers) > 0 || g.configPath() != ""):
			from = infer.Origin{Kafka: config.Default().Kafka, Topic: *topic}
			if from.Kafka.Brokers = *brokers; len(*brokers) == 0 {
				cfg, err := g.loadConfig()
				if err != nil {
					return err
				}
				from.Kafka = cfg.Kafka
			}
			sample, err = sampleTopic(cmd.Context(), from)
		default:
			err = errors.New("init needs either files, with - for standard input, or --brokers HOST:PORT and --topic NAME")
		}
		if err != nil {
			return err
		}
		text, warnings, err := infer.Configuration(sample, from)
		if err != nil {
			return err
		}
		for _, warning := range warnings {
			show.Line(os.Stderr, "warning: %s", warning)
		}
		_, err = os.Stdout.WriteString(text)
		return err
	}
	return cmd
}

func sampleTopic(ctx context.Context, from infer.Origin) ([][]byte, error) {
	cluster, err := kafka.Connect(ctx, from.Kafka)
	if err != nil {
		return nil, err
	}
	defer cluster.Close()
	sample, err := cluster.Sample(ctx, from.Topic, infer.MaxRecords, infer.MaxBytes)
	if err == nil && len(sample) == 0 {
		err = fmt.Errorf("topic %s has no committed records to sample: send some first", from.Topic)
	}
	return sample, err
}
