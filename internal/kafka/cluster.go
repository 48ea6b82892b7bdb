// Package kafka is everything hourgate asks of Kafka: reading a partition, sharing out work, and
// the one kind of transaction.
package kafka

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/wire"
)

// callTimeout bounds every call, with its retries. Callers that must go on start again.
const callTimeout = 20 * time.Second

// ErrNoTopic means that a topic does not exist.
var ErrNoTopic = errors.New("does not exist")

// Cluster makes clients, and has one of its own for short calls. It is safe for concurrent use.
type Cluster struct {
	config       config.Kafka
	options      []kgo.Opt
	client       *kgo.Client
	decompressor kgo.Decompressor
	kerberos     *kerberosLogin // Nil with any other mechanism.
}

// Connect returns once a broker has answered.
func Connect(ctx context.Context, cfg config.Kafka) (*Cluster, error) {
	c := &Cluster{config: cfg, options: []kgo.Opt{
		kgo.SeedBrokers(cfg.Brokers...),
		kgo.ClientID("hourgate"),
		kgo.DialTimeout(dialTimeout),
		noOldFetches(),
		kgo.MetadataMinAge(250 * time.Millisecond),
		kgo.ProducerLinger(0),
		kgo.DisableClientMetrics(),
	}}
	err := c.secure()
	if err != nil {
		return nil, err
	}
	if c.client, err = c.NewClient(kgo.AllowIdempotentProduceCancellation(), kgo.WithPools(plainPool{}),
		kgo.MaxDecompressBatchBytes(int(cmp.Or(cfg.MaxBatchSize, config.Default().Kafka.MaxBatchSize)))); err != nil {
		return nil, err
	}
	// Only a client can make a decompressor with a limit.
	c.decompressor = c.client.OptValue(kgo.WithDecompressor).(kgo.Decompressor)
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := c.greet(ctx); err != nil {
		c.Close()
		return nil, fmt.Errorf("cannot reach Kafka at %s: %w", strings.Join(cfg.Brokers, ","), err)
	}
	return c, nil
}

// NewClient returns a client with the cluster's address and credentials.
func (c *Cluster) NewClient(options ...kgo.Opt) (*kgo.Client, error) {
	client, err := kgo.NewClient(slices.Concat(c.options, options)...)
	if err != nil {
		return nil, fmt.Errorf("kafka: %w", err)
	}
	return client, nil
}

// Close closes the cluster's own client.
func (c *Cluster) Close() {
	c.client.Close()
	if c.kerberos != nil {
		c.kerberos.logOut()
	}
}

// Send writes records outside any transaction.
func (c *Cluster) Send(ctx context.Context, records ...*kgo.Record) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := c.client.ProduceSync(ctx, records...).FirstErr(); err != nil {
		c.client.PurgeTopicsFromProducing(records[0].Topic) // It may have been made again.
		return fmt.Errorf("write to %s: %w", records[0].Topic, err)
	}
	return nil
}

// ID returns the cluster's id.
func (c *Cluster) ID(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	metadata, err := kadm.NewClient(c.client).BrokerMetadata(ctx)
	return metadata.Cluster, err
}

// EnsureTopic creates a topic of one partition, with the brokers' default replication, unless it
// exists. Order is only kept within a partition, so it refuses a topic that has more.
func (c *Cluster) EnsureTopic(ctx context.Context, topic string, retention time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	for created := false; ; {
		logs, err := c.Logs(ctx, topic)
		switch {
		case err == nil && len(logs) == 1:
			return nil
		case err == nil:
			return fmt.Errorf("topic %s has %d partitions, and must have one", topic, len(logs))
		case errors.Is(err, ErrNoTopic) && !created:
			_, err = kadm.NewClient(c.client).CreateTopic(ctx, 1, -1, map[string]*string{
				"cleanup.policy": new("delete"), "retention.bytes": new("-1"),
				"retention.ms": new(fmt.Sprint(retention.Milliseconds())),
			}, topic)
			if err != nil && !errors.Is(err, kerr.TopicAlreadyExists) {
				return fmt.Errorf("create topic %s: %w", topic, err)
			}
			created = true
		case !created && !kerr.IsRetriable(err), !pause(ctx, 100*time.Millisecond):
			return err
		}
	}
}

// Log is the extent of a partition.
type Log struct {
	wire.Partition
	TopicID string
	// End is the high watermark: records in an open transaction are still to be read.
	Start, End int64
}

// Logs asks the brokers, not a cache, for every partition of the topics.
func (c *Cluster) Logs(ctx context.Context, topics ...string) ([]Log, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	described, err := describe(ctx, c.client, topics...)
	if err != nil {
		return nil, err
	}
	var logs []Log
	for _, t := range described {
		for _, p := range t.Partitions {
			logs = append(logs, Log{Partition: wire.Partition{Topic: *t.Topic, Number: p.Partition}, TopicID: topicID(t.TopicID)})
		}
	}
	slices.SortFunc(logs, func(a, b Log) int { return a.Compare(b.Partition) })
	const earliest, latest = -2, -1
	starts, err := c.listOffsets(ctx, logs, earliest)
	if err != nil {
		return nil, err
	}
	ends, err := c.listOffsets(ctx, logs, latest)
	if err != nil {
		return nil, err
	}
	for i, l := range logs {
		logs[i].Start, logs[i].End = starts[l.Partition], ends[l.Partition]
	}
	return logs, nil
}

// FirstAfter returns a partition's first offset with a timestamp from t on, or -1.
func (c *Cluster) FirstAfter(ctx context.Context, p wire.Partition, t time.Time) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	offsets, err := c.listOffsets(ctx, []Log{{Partition: p}}, max(t.UnixMilli(), 0))
	return offsets[p], err
}

// listOffsets names the partitions itself, since kadm would take them from a cache.
func (c *Cluster) listOffsets(ctx context.Context, logs []Log, at int64) (map[wire.Partition]int64, error) {
	request := kmsg.NewPtrListOffsetsRequest()
	for i, l := range logs {
		if i == 0 || logs[i-1].Topic != l.Topic {
			request.Topics = append(request.Topics, kmsg.ListOffsetsRequestTopic{Topic: l.Topic})
		}
		p := kmsg.NewListOffsetsRequestTopicPartition()
		p.Partition, p.Timestamp = l.Number, at
		t := &request.Topics[len(request.Topics)-1]
		t.Partitions = append(t.Partitions, p)
	}
	response, err := request.RequestWith(ctx, c.client)
	if err != nil {
		return nil, fmt.Errorf("list offsets: %w", err)
	}
	offsets := make(map[wire.Partition]int64, len(logs))
	for _, t := range response.Topics {
		for _, p := range t.Partitions {
			partition := wire.Partition{Topic: t.Topic, Number: p.Partition}
			if err := kerr.ErrorForCode(p.ErrorCode); err != nil {
				return nil, fmt.Errorf("list offsets of %s: %w", partition.Label(), err)
			}
			offsets[partition] = p.Offset
		}
	}
	if len(offsets) != len(logs) {
		return nil, fmt.Errorf("list offsets: %d of %d partitions answered", len(offsets), len(logs))
	}
	return offsets, nil
}

func describe(ctx context.Context, client *kgo.Client, topics ...string) ([]kmsg.MetadataResponseTopic, error) {
	request := kmsg.NewPtrMetadataRequest()
	for _, topic := range topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: new(topic)})
	}
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return nil, fmt.Errorf("describe %s: %w", strings.Join(topics, ", "), err)
	}
	for _, t := range response.Topics {
		if err := kerr.ErrorForCode(t.ErrorCode); errors.Is(err, kerr.UnknownTopicOrPartition) {
			return nil, fmt.Errorf("topic %s %w", *t.Topic, ErrNoTopic)
		} else if err != nil {
			return nil, fmt.Errorf("topic %s: %w", *t.Topic, err)
		}
	}
	return response.Topics, nil
}

// topicID spells an id as Kafka's own tools do.
func topicID(id [16]byte) string {
	if id == [16]byte{} {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(id[:])
}

// pause reports false if ctx ended first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
