package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	random "math/rand/v2"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// topic is an input. Whoever makes one must call remove.
type topic struct {
	name       string
	partitions int
	client     *kgo.Client
	admin      *kadm.Client
	sent       digest
}

func uniqueName() string { return "bench-" + strings.ToLower(rand.Text()[:8]) }

// newTopic takes options for its producer.
func newTopic(ctx context.Context, partitions int, options ...kgo.Opt) (t *topic, err error) {
	t = &topic{name: uniqueName(), partitions: partitions}
	if t.client, err = t.newClient(options...); err != nil {
		return nil, err
	}
	t.admin = kadm.NewClient(t.client)
	if _, err := t.admin.CreateTopic(ctx, int32(partitions), -1, nil, t.name); err != nil {
		t.client.Close()
		return nil, fmt.Errorf("create topic %s: %w", t.name, err)
	}
	if err := t.awaitLeaders(ctx); err != nil {
		t.remove()
		return nil, fmt.Errorf("wait for topic %s: %w", t.name, err)
	}
	return t, nil
}

// awaitLeaders is needed because the broker hears of a new topic after its maker does.
func (t *topic) awaitLeaders(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		ends, err := t.admin.ListEndOffsets(ctx, t.name)
		if err = errors.Join(err, ends.Error()); err == nil && len(ends[t.name]) == t.partitions {
			return nil
		}
		select {
		case <-ctx.Done():
			return errors.Join(err, ctx.Err())
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// newClient has by default the linger and the buffer to fill every partition's batches.
func (t *topic) newClient(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append([]kgo.Opt{
		kgo.SeedBrokers(strings.Split(*brokers, ",")...), kgo.MetadataMinAge(100 * time.Millisecond), kgo.UnknownTopicRetries(50),
		kgo.DefaultProduceTopic(t.name), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.RecordDeliveryTimeout(2 * time.Minute),
		kgo.ProducerBatchCompression(kgo.SnappyCompression()), kgo.ProducerBatchMaxBytes(128 << 10),
		kgo.ProducerLinger(time.Second), kgo.MaxBufferedRecords(100_000),
	}, options...)...)
}

// send deals the values to the partitions at random.
func (t *topic) send(ctx context.Context, values iter.Seq[[]byte]) error {
	dice, outcome := random.New(random.NewPCG(1, 1)), kgo.AbortingFirstErrPromise(t.client)
	for value := range values {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		t.sent.add(value)
		t.client.Produce(ctx, &kgo.Record{Value: bytes.Clone(value), Partition: dice.Int32N(int32(t.partitions))}, outcome.Promise())
	}
	if err := t.client.Flush(ctx); err != nil {
		return err
	}
	return outcome.Err()
}

// commitEnds makes a group look like an importer that has imported everything.
func (t *topic) commitEnds(ctx context.Context, group string) error {
	ends, err := t.admin.ListEndOffsets(ctx, t.name)
	if err := errors.Join(err, ends.Error()); err != nil {
		return err
	}
	return t.admin.CommitAllOffsets(ctx, group, ends.Offsets())
}

func (t *topic) remove() {
	t.deleteTopics(t.name)
	t.client.Close()
}

// deleteTopics works after an interrupt too.
func (t *topic) deleteTopics(names ...string) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	deleted, err := t.admin.DeleteTopics(ctx, names...)
	if err = errors.Join(err, deleted.Error()); !errors.Is(err, kerr.UnknownTopicOrPartition) {
		leftBehind(err)
	}
}
