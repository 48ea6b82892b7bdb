package kafka

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/internal/wire"
)

// maxPart is the largest record of a commits topic: half of what brokers accept by default.
const maxPart = 512 << 10

// A message that needs several records has this header on all but the last. They share a key and
// a transaction, but other partitions' records may come between them.
const moreHeader = "more"

// Records encodes a message. One with more than a single record must be written in a transaction.
func Records(topic string, m *wire.Message) ([]*kgo.Record, error) {
	data, err := json.Marshal(m)
	if err != nil {
		return nil, fmt.Errorf("encode a message for %s: %w", topic, err)
	}
	var key []byte
	if m.Commit != nil {
		key = []byte(m.Commit.Label())
	}
	var records []*kgo.Record
	for part := range slices.Chunk(data, maxPart) {
		records = append(records, &kgo.Record{Topic: topic, Key: key, Value: part, Headers: []kgo.RecordHeader{{Key: moreHeader}}})
	}
	records[len(records)-1].Headers = nil
	return records, nil
}

// Assembler holds, by key, the beginnings of messages whose last record is still to be read.
type Assembler map[string][]byte

// Add returns nil until a message is whole.
func (a Assembler) Add(record *kgo.Record) (*wire.Message, error) {
	data := record.Value
	if begun, ok := a[string(record.Key)]; ok {
		data = append(begun, data...)
		delete(a, string(record.Key))
	}
	if slices.ContainsFunc(record.Headers, func(h kgo.RecordHeader) bool { return h.Key == moreHeader }) {
		a[string(record.Key)] = slices.Clone(data)
		return nil, nil
	}
	var m wire.Message
	if err := json.Unmarshal(data, &m); err != nil {
		return nil, fmt.Errorf("offset %d of %s: %w", record.Offset, record.Topic, err)
	}
	return &m, nil
}
