package main

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/hourgate/hourgate/consumer"
	"github.com/hourgate/hourgate/consumer/internal/segment"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/layout"
	"github.com/hourgate/hourgate/internal/prepare"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// A contender writes the job's topic as compressed lines, anywhere in the store.
type contender struct {
	name string
	run  func(context.Context, job, *kafka.Cluster, store.Store) error
}

// The first is the one that the others are compared with.
var contenders = []contender{{"floor", runFloor}, {"import", runImport}}

// runFloor shares the import's reader and writer, so the two differ only by the work on records.
func runFloor(ctx context.Context, j job, cluster *kafka.Cluster, files store.Store) error {
	codec := segment.NewCodec(j.Compression)
	group, ctx := errgroup.WithContext(ctx)
	for number := range int32(partitions) {
		group.Go(func() error {
			reader, err := cluster.Read(ctx, wire.Partition{Topic: j.Topic, Number: number})
			if err != nil {
				return err
			}
			defer reader.Close()
			w := segment.NewWriter(files, fmt.Sprintf("%d.%s", number, codec.Extension), codec)
			defer w.Abandon()
			return copyPartition(ctx, reader, w)
		})
	}
	return group.Wait()
}

func copyPartition(ctx context.Context, reader *kafka.Reader, w *segment.Writer) error {
	for !reader.AtEnd() {
		err := reader.Fetch(ctx, time.Second, func(records []*kgo.Record) error {
			for _, r := range records {
				if err := w.Append(r.Value, false); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return w.Close(&wire.File{})
}

// runImport runs the consumer as the daemon does, until it has committed every record.
func runImport(ctx context.Context, j job, cluster *kafka.Cluster, files store.Store) error {
	source := config.DefaultSource("text", j.Topic)
	source.Compression = j.Compression
	source.Readiness.IdleAfter = 2 * time.Second // The last commit waits this long.
	registry := prometheus.NewRegistry()
	env := &role.Env{
		Config: j.config(), Source: &source, Names: layout.For(j.Name, &source),
		Store: files, Kafka: cluster, Log: slog.Default(), Metrics: registry, Health: &role.Health{},
	}
	if err := prepare.Source(ctx, env); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return consumer.Run(ctx, env) })
	group.Go(func() error {
		defer stop()
		return awaitCommitted(ctx, registry, j.Records)
	})
	return group.Wait()
}

func awaitCommitted(ctx context.Context, metrics prometheus.Gatherer, records int64) error {
	for {
		families, err := metrics.Gather()
		if err != nil {
			return err
		}
		for _, f := range families {
			if f.GetName() == "hourgate_records_total" && f.GetMetric()[0].GetCounter().GetValue() >= float64(records) {
				return nil
			}
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
}
