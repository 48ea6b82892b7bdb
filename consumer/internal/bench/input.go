package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/traffic"
)

const (
	hosts      = 100
	partitions = 12
	batchSize  = 128 << 10
	// The traffic crosses an hour's end, so that previews and the commit after the grace are counted.
	span = 10 * time.Minute
)

var start = time.Date(2025, 3, 1, 13, 55, 0, 0, time.UTC)

// fill creates the topic that every contender reads.
func fill(ctx context.Context, cluster *kafka.Cluster, topic string, records int) (sent digest, err error) {
	generator, err := traffic.New(traffic.Plan{Seed: 1, Start: start, Duration: span, Hosts: hosts, Rate: float64(records) / span.Seconds()})
	if err != nil {
		return sent, err
	}
	client, err := cluster.NewClient(
		kgo.DefaultProduceTopic(topic), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.ProducerBatchCompression(kgo.SnappyCompression()), kgo.ProducerBatchMaxBytes(batchSize),
		kgo.ProducerLinger(time.Second), kgo.RecordDeliveryTimeout(time.Minute),
	)
	if err != nil {
		return sent, err
	}
	defer client.Close()
	if _, err := kadm.NewClient(client).CreateTopic(ctx, partitions, -1, nil, topic); err != nil {
		return sent, fmt.Errorf("create topic %s: %w", topic, err)
	}
	random, outcome := rand.New(rand.NewPCG(1, 1)), kgo.AbortingFirstErrPromise(client)
	for r := range generator.Records() {
		if ctx.Err() != nil {
			return sent, ctx.Err()
		}
		sent.add(r.Value)
		client.Produce(ctx, &kgo.Record{Value: bytes.Clone(r.Value), Partition: random.Int32N(partitions)}, outcome.Promise())
	}
	if err := client.Flush(ctx); err != nil {
		return sent, err
	}
	return sent, outcome.Err()
}

// deleteTopics deletes the input, and the topics that the imports made under its name.
func deleteTopics(ctx context.Context, cluster *kafka.Cluster, stem string) error {
	client, err := cluster.NewClient()
	if err != nil {
		return err
	}
	defer client.Close()
	admin := kadm.NewClient(client)
	all, err := admin.ListTopics(ctx)
	if err != nil {
		return fmt.Errorf("list topics: %w", err)
	}
	ours := slices.DeleteFunc(all.Names(), func(name string) bool { return !strings.HasPrefix(name, stem) })
	deleted, err := admin.DeleteTopics(ctx, ours...)
	if err != nil {
		return fmt.Errorf("delete topics: %w", err)
	}
	return deleted.Error()
}
