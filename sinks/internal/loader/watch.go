package loader

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/role"
)

// wake says that the gate has told of an hour, at an offset of the events topic.
type wake struct {
	hour   hour.Hour
	offset int64
}

var wakers = []event.Type{event.PartitionReady, event.PartitionGood, event.PartitionBad}

// watch is a task of its own, so that trouble in reading events kills no job.
func (l *Loaders) watch(ctx context.Context, next int64, wakes chan<- wake) {
	topic := l.env.Names.EventsTopic()
	l.env.Keep(ctx, role.Sinks, "events", func(ctx context.Context, task *role.Task) error {
		// The next event may be an hour away, so recovery is judged by the topic answering.
		if _, err := l.env.Kafka.Logs(ctx, topic); err != nil {
			return err
		}
		task.Working()
		err := l.env.Kafka.Events(ctx, topic, kafka.EventsFrom{Offset: next, Follow: true}, func(offset int64, value []byte) error {
			next = offset + 1
			if h, ours := l.hourOf(value); ours {
				select {
				case wakes <- wake{hour: h, offset: offset}:
				case <-ctx.Done():
				}
			}
			return ctx.Err()
		})
		if _, cut := errors.AsType[*kafka.TruncatedError](err); cut || errors.Is(err, kafka.ErrOutOfRange) || errors.Is(err, kafka.ErrRemade) {
			next = 0
		}
		return err
	})
}

func (l *Loaders) hourOf(value []byte) (hour.Hour, bool) {
	var e struct {
		Type event.Type
		Data struct {
			Source string
			Hour   time.Time
		}
	}
	ours := json.Unmarshal(value, &e) == nil && e.Data.Source == l.env.Source.Name && slices.Contains(wakers, e.Type)
	return hour.Of(e.Data.Hour), ours
}
