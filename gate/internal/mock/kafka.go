package mock

import (
	"context"
	"fmt"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/driver"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/storage/journal"
	"github.com/hourgate/hourgate/internal/wire"
)

// Kafka is the commits and events topics, and what the brokers know of the partitions. One gate uses it at a time.
type Kafka struct {
	// Events are in order, with the virtual time. A long run may empty them.
	Events []event.Event
	// ImporterErr hides the followed importer's offsets.
	ImporterErr error

	deployment  *Deployment
	messages    []*wire.Message // From offset first on.
	first, next int64
	announced   int64
}

// Send appends to the commits topic.
func (k *Kafka) Send(m *wire.Message) { k.messages = append(k.messages, m) }

func (k *Kafka) unread() int64 { return k.End() - k.next }

// forgetRead drops the messages that a checkpoint has made needless.
func (k *Kafka) forgetRead() {
	clear(k.messages[:k.next-k.first])
	k.messages, k.first = k.messages[k.next-k.first:], k.next
}

func (k *Kafka) ReadCommits(_ context.Context, from wire.CommitsPosition) (driver.Commits, error) {
	k.next = from.Offset
	return k, nil
}

// Fetch reads one message. In a deployment that crashes, it passes through its stored format.
func (k *Kafka) Fetch(_ context.Context, _ time.Duration, visit func(*wire.Message) error) error {
	if k.unread() == 0 {
		return nil
	}
	m := k.messages[k.next-k.first]
	if k.next++; k.deployment.crashes {
		records, err := kafka.Records("commits", m)
		parts := kafka.Assembler{}
		for i := 0; i < len(records) && err == nil; i++ {
			m, err = parts.Add(records[i])
		}
		if err != nil {
			return err
		}
	}
	return visit(m)
}

func (k *Kafka) Position() wire.CommitsPosition {
	return wire.CommitsPosition{Position: wire.Position{Offset: k.next}}
}
func (k *Kafka) End() int64 { return k.first + int64(len(k.messages)) }
func (k *Kafka) Close()     {}

func (k *Kafka) NewAnnouncer(context.Context) (journal.Announcer, error) { return k, nil }
func (k *Kafka) Last() int64                                             { return k.announced }

func (k *Kafka) Announce(_ context.Context, number, _ int64, events []event.Event) error {
	if len(events) > 0 && number > k.announced {
		k.announced, k.Events = number, append(k.Events, events...)
	}
	return nil
}

func (k *Kafka) Announced(_ context.Context, number int64, _ []event.Event) (bool, error) {
	return number <= k.announced, nil
}

func (k *Kafka) Ends(context.Context, []string) (ends []wire.Cursor, err error) {
	for _, p := range k.deployment.Partitions {
		if p.Unreachable {
			return nil, fmt.Errorf("partition %s has no leader", p.Label())
		}
		ends = append(ends, wire.Cursor{Partition: p.Partition, Position: wire.Position{Offset: p.end()}})
	}
	return ends, nil
}

func (k *Kafka) Landed(context.Context) (map[wire.Partition]wire.ImporterOffset, error) {
	if k.ImporterErr != nil {
		return nil, k.ImporterErr
	}
	landed := map[wire.Partition]wire.ImporterOffset{}
	for _, p := range k.deployment.Partitions {
		landed[p.Partition] = wire.ImporterOffset{Offset: p.imported, Lag: p.end() - max(p.imported, 0)}
	}
	return landed, nil
}
