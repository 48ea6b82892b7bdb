package kafka

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/wire"
)

// Announcer writes numbered batches of events exactly once, for one role of one source.
//
// The owner stores a batch and its number durably, then announces it. A successor announces the
// stored batch again, which does nothing if the group's mark shows that it got through. Numbers must
// grow, also across owners. One goroutine uses it.
type Announcer struct {
	cluster    *Cluster
	transactor *Transactor
	topic      string
	announced  int64 // -1 if the mark is lost, or there has never been one.
}

// NewAnnouncer fences the role's earlier announcers.
func (c *Cluster) NewAnnouncer(ctx context.Context, names layout.Source, role string) (*Announcer, error) {
	transactor, mark, err := c.Claim(ctx, names.Group(role), wire.Partition{Topic: names.CommitsTopic()})
	if err != nil {
		return nil, err
	}
	a := &Announcer{cluster: c, transactor: transactor, topic: names.EventsTopic(), announced: -1}
	if mark != nil {
		if number, err := strconv.ParseInt(mark.Metadata, 10, 64); err == nil {
			a.announced = number
		}
	}
	return a, nil
}

// Announce writes a new batch. The offset, in the commits topic, only shows the group's lag.
func (a *Announcer) Announce(ctx context.Context, number, offset int64, events []event.Event) error {
	if len(events) == 0 || number <= a.announced {
		return nil
	}
	records := make([]*kgo.Record, len(events))
	for i, e := range events {
		value, err := json.Marshal(e)
		if err != nil {
			return fmt.Errorf("encode event %s: %w", e.ID, err)
		}
		records[i] = &kgo.Record{Topic: a.topic, Key: []byte(e.Data.Source), Value: value, Headers: []kgo.RecordHeader{
			{Key: "content-type", Value: []byte("application/cloudevents+json")},
		}}
	}
	if err := a.transactor.Commit(ctx, Mark{Offset: offset, Metadata: strconv.FormatInt(number, 10)}, records...); err != nil {
		return fmt.Errorf("announce %s: %w", events[0].ID, err)
	}
	a.announced = number
	return nil
}

// Announced reports whether a batch that an earlier owner stored got through. Without a mark, the
// topic is searched.
func (a *Announcer) Announced(ctx context.Context, number int64, events []event.Event) (bool, error) {
	if len(events) == 0 || a.announced >= 0 {
		return number <= a.announced, nil
	}
	found := errors.New("found")
	err := a.cluster.Events(ctx, a.topic, EventsFrom{}, func(_ int64, value []byte) error {
		var e struct{ ID string }
		if json.Unmarshal(value, &e) == nil && e.ID == events[0].ID {
			return found
		}
		return nil
	})
	if errors.Is(err, found) {
		return true, nil
	}
	return false, err
}

// Resume announces a batch that an earlier owner stored, unless it got through.
func (a *Announcer) Resume(ctx context.Context, number, offset int64, events []event.Event) error {
	if done, err := a.Announced(ctx, number, events); done || err != nil {
		return err
	}
	return a.Announce(ctx, number, offset, events)
}

// Last is the number of the last batch announced, or -1 if the mark does not say.
func (a *Announcer) Last() int64 { return a.announced }

// Close releases the connections.
func (a *Announcer) Close() { a.transactor.Close() }

// EventsFrom says which events to read.
type EventsFrom struct {
	// Offset is the first to read. One that has expired means the oldest there is.
	Offset int64
	// Follow waits for more. Otherwise reading stops at the end that the topic had at first.
	Follow bool
}

// Events passes each committed event to visit, in order. The value is valid only during the call.
func (c *Cluster) Events(ctx context.Context, topic string, from EventsFrom, visit func(offset int64, value []byte) error) error {
	logs, err := c.Logs(ctx, topic)
	if err != nil {
		return err
	}
	r, err := c.Read(ctx, logs[0].Partition)
	if err != nil {
		return err
	}
	defer r.Close()
	for r.Next = max(from.Offset, logs[0].Start); from.Follow || r.Next < logs[0].End; {
		err := r.Fetch(ctx, time.Second, func(records []*kgo.Record) error {
			for _, record := range records {
				if err := visit(record.Offset, record.Value); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
