// Package feed writes records to a topic or a file.
package feed

import (
	"bytes"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/internal/kafka"
)

// Topic deals records out to a topic's partitions in turn.
type Topic struct {
	client *kgo.Client
	name   string
	failed atomic.Pointer[error]
}

// ToTopic fails at once if the topic does not exist.
func ToTopic(ctx context.Context, cluster *kafka.Cluster, name string, options ...kgo.Opt) (*Topic, error) {
	if _, err := cluster.Logs(ctx, name); err != nil {
		return nil, err
	}
	client, err := cluster.NewClient(append(options,
		kgo.DefaultProduceTopic(name), kgo.RecordPartitioner(kgo.RoundRobinPartitioner()),
		kgo.ProducerLinger(10*time.Millisecond), kgo.MaxBufferedBytes(128<<20),
		kgo.RecordDeliveryTimeout(time.Minute), kgo.AllowIdempotentProduceCancellation(),
	)...)
	if err != nil {
		return nil, err
	}
	return &Topic{client: client, name: name}, nil
}

// Send queues a copy of the value. Its Kafka timestamp is the current time, so that the broker's retention
// does not delete records with old dates. The error may be that of an earlier record.
func (t *Topic) Send(ctx context.Context, value []byte) error {
	t.client.Produce(ctx, &kgo.Record{Value: bytes.Clone(value)}, t.done)
	return t.err()
}

// Flush returns nil once the broker has every record.
func (t *Topic) Flush(ctx context.Context) error {
	if err := t.client.Flush(ctx); err != nil {
		return err
	}
	return t.err()
}

// Close drops what has not been flushed.
func (t *Topic) Close() { t.client.Close() }

func (t *Topic) done(_ *kgo.Record, err error) {
	if err != nil {
		t.failed.CompareAndSwap(nil, new(fmt.Errorf("write to topic %s: %w", t.name, err)))
	}
}

func (t *Topic) err() error {
	if failed := t.failed.Load(); failed != nil {
		return *failed
	}
	return nil
}
