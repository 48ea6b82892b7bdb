package kafka

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Place is where a subscriber stands in the events topic. The zero value is before the oldest event.
type Place struct {
	// TopicID tells an offset of this topic from one of an earlier topic with its name.
	TopicID string
	// Offset is the next to read.
	Offset int64
}

// Newest is the place after all the events so far.
var Newest = Place{Offset: -1}

// Tail follows the events topic for a subscriber that keeps its place. One goroutine uses it.
type Tail struct {
	// Gap says why the place that was asked for is gone, if it is. Reading then starts at the oldest event.
	Gap    string
	reader *Reader
}

// Tail opens a topic of one partition at a place.
func (c *Cluster) Tail(ctx context.Context, topic string, from Place) (*Tail, error) {
	logs, err := c.Logs(ctx, topic)
	if err != nil {
		return nil, err
	}
	log := logs[0]
	r, err := c.Read(ctx, log.Partition)
	if err != nil {
		return nil, err
	}
	if r.TopicID() != log.TopicID {
		r.Close()
		return nil, ErrRemade
	}
	t := &Tail{reader: r}
	switch r.Next = log.Start; {
	case from == Place{}:
	case from == Newest:
		r.Next = log.End
	case from.TopicID != "" && from.TopicID != log.TopicID: // Kafka's tools set an offset with no id.
		t.Gap = ErrRemade.Error()
	case from.Offset < log.Start:
		t.Gap = fmt.Sprintf("offsets %d to %d have expired", from.Offset, log.Start-1)
	case from.Offset > log.End:
		t.Gap = fmt.Sprintf("offset %d is past the topic's end, %d", from.Offset, log.End)
	default:
		r.Next = from.Offset
	}
	return t, nil
}

// Place is after all that Poll has passed on without an error.
func (t *Tail) Place() Place { return Place{TopicID: t.reader.TopicID(), Offset: t.reader.Next} }

// Poll waits a second for committed records, and passes each to visit with the place after it. A record
// is valid only during the call. After an error, open another Tail at the last place that was dealt with.
func (t *Tail) Poll(ctx context.Context, visit func(record *kgo.Record, after Place) error) error {
	err := t.reader.Fetch(ctx, time.Second, func(records []*kgo.Record) error {
		for _, record := range records {
			if err := visit(record, Place{TopicID: t.reader.TopicID(), Offset: record.Offset + 1}); err != nil {
				return err
			}
		}
		return nil
	})
	if cut, ok := errors.AsType[*TruncatedError](err); ok { // New events will take the lost offsets.
		t.reader.Next, t.reader.LeaderEpoch = cut.To, -1
		return nil
	}
	return err
}

// Close closes the connections.
func (t *Tail) Close() { t.reader.Close() }
