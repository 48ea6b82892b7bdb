package consumer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/record/tally"
	"github.com/hourgate/hourgate/internal/wire"
)

// outOfRange records a break when the next offset is not in the log. It does not wait and try again, since a
// truncated log could grow past that offset meanwhile, and the loss would go unseen.
func (w *worker) outOfRange(ctx context.Context, cause error) error {
	logs, err := w.Kafka.Logs(ctx, w.partition.Topic)
	if err != nil {
		return err
	}
	for _, log := range logs {
		switch {
		case log.Partition != w.partition || log.TopicID != w.reader.TopicID():
		case w.reader.Next < log.Start:
			to := w.committed
			to.Offset = log.Start
			return w.recordBreak(ctx, to, fmt.Sprintf("offsets %d to %d of %s were deleted before they were read", w.reader.Next, log.Start-1, w.partition.Label()))
		default:
			// The broker cannot say where it cut. What was written after our last fetch is new for certain.
			offset, err := w.Kafka.FirstAfter(ctx, w.partition, w.fetchedAt.Add(time.Second))
			if err != nil {
				return err
			}
			if offset < 0 {
				offset = log.End
			}
			return w.truncated(ctx, min(offset, w.reader.Next))
		}
	}
	return cause
}

func (w *worker) truncated(ctx context.Context, offset int64) error {
	return w.recordBreak(ctx, wire.Position{TopicID: w.committed.TopicID, Epoch: w.committed.Epoch + 1, Offset: offset},
		fmt.Sprintf("the log of %s was truncated after it had been read to offset %d; reading went on at %d", w.partition.Label(), w.reader.Next, offset))
}

// afterGap fails the hours around offsets that compaction has deleted. It needs no right to read the topic's
// settings, and still works once the policy has been set back. A compacted log may have a gap after
// every record, so there is only one break for each hour that the log reaches.
func (w *worker) afterGap(ctx context.Context, first *kgo.Record) error {
	reached := hour.OfUnix(w.tally.TimeOf(first.Value, time.Now()))
	if w.gapsUpTo != nil && reached <= *w.gapsUpTo {
		return nil
	}
	w.gapsUpTo = &reached
	to := w.committed
	to.Offset = first.Offset
	return w.recordBreak(ctx, to, fmt.Sprintf("records of %s around offset %d were deleted before they were read, as they are while the topic's cleanup.policy includes compact",
		w.partition.Label(), first.Offset))
}

// refuseCompacted stops the import of a topic that has become compacted. If the brokers cannot say, afterGap will.
func (s *source) refuseCompacted(ctx context.Context, topic string) error {
	if err := s.Kafka.RefuseCompacted(ctx, topic); errors.Is(err, kafka.ErrCompacted) {
		return err
	}
	return nil
}

// recordBreak commits what has been read, tells the gate of a break in the offsets so that the hours around it
// fail, and goes on at a new position.
func (w *worker) recordBreak(ctx context.Context, to wire.Position, why string) error {
	if err := w.commit(ctx, w.reader.Next); err != nil {
		return err
	}
	c := w.tally.Commit(time.Now())
	c.To, c.Break = to, why
	if err := w.send(ctx, &wire.Message{Commit: c, Notice: why}, -1); err != nil {
		return err
	}
	w.Log.Error("break in the offsets; the hours around it will fail coverage", "cause", why)
	w.tally = tally.New(w.Source, c.Time, w.Policy.Bounded())
	w.reader.Next, w.reader.LeaderEpoch = to.Offset, -1
	return nil
}
