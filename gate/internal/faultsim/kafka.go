package main

import (
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/wire"
)

// The source always begins with mainTopic. The operator may add and remove both.
const (
	mainTopic  = "text"
	otherTopic = "mobile"
)

// cluster is Kafka as a reader at read_committed sees it. A transaction is one step.
type cluster struct {
	partitions []*partition
	commits    []entry
	events     []event.Event
	// own has the topics that hourgate has created, with the values of those that are not above.
	own map[string][][]byte
	// announcer counts the claims of the gate's transactional id. Only the last claim may announce.
	announcer int
	// announced is the number of the last plan announced, or -1.
	announced int64
}

// partition is one of a data topic, with what the consumers' group has stored for it.
type partition struct {
	wire.Partition
	log *dataLog
	// owner counts the claims of its transactional id. Only the last claim may commit.
	owner int
	mark  *wire.OffsetMetadata
	// downUntil is when hourgate can reach it again, and unownedUntil when the group may next give it an owner.
	downUntil, unownedUntil int64
}

// dataLog is replaced when its topic is deleted and made again.
type dataLog struct {
	topicID string
	start   int64     // Retention has deleted the offsets before it.
	records []*record // By offset.
}

func (l *dataLog) end() int64 { return int64(len(l.records)) }

func (k *cluster) addPartition(topic string) *partition {
	p := &partition{Partition: wire.Partition{Topic: topic, Number: int32(len(k.topic(topic)))}, log: &dataLog{topicID: topic}}
	k.partitions = append(k.partitions, p)
	return p
}

func (k *cluster) topic(name string) []*partition {
	return slices.DeleteFunc(slices.Clone(k.partitions), func(p *partition) bool { return p.Topic != name })
}

// entry is one offset of the commits topic. It has either a record, or a message that was not encoded.
type entry struct {
	record  *kgo.Record
	message *wire.Message
}

// send appends a message to the commits topic, and returns its last offset. The small ones that come
// every tick are not encoded, which would take a sixth of a seed's time.
func (k *cluster) send(m *wire.Message) int64 {
	if m.Listing != nil || m.Report != nil && m.Report.Preview == nil {
		k.commits = append(k.commits, entry{message: m})
		return int64(len(k.commits)) - 1
	}
	records, err := kafka.Records("commits", m)
	if err != nil {
		panic(fmt.Sprintf("a message cannot be encoded: %v", err))
	}
	for _, r := range records {
		k.sendRecord(r)
	}
	return int64(len(k.commits)) - 1
}

func (k *cluster) sendRecord(r *kgo.Record) {
	r.Offset, k.commits = int64(len(k.commits)), append(k.commits, entry{record: r})
}
