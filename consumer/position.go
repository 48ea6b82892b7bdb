package consumer

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/tally"
	"github.com/hourgate/hourgate/internal/wire"
)

// bookmark is the metadata of the group's offset. It repeats the offset, so that one moved by
// another program is known.
type bookmark struct {
	wire.Versioned
	wire.Position
	LeaderEpoch int32 `json:"leader_epoch"`
	Time        int64 `json:"time"`
}

// resume goes on from the last commit, whatever has happened to the group's offset.
func (w *worker) resume(ctx context.Context, mark *kafka.Mark) error {
	var at bookmark
	trusted := mark != nil && json.Unmarshal([]byte(mark.Metadata), &at) == nil && at.Offset == mark.Offset
	if !trusted {
		var err error
		if at, err = w.lastCommit(ctx); err != nil {
			return fmt.Errorf("find the position of %s: %w", w.partition.Label(), err)
		}
		w.explainReset(mark, at)
	}
	w.committed, w.tally = at.Position, tally.New(w.Source, at.Time, w.Whole)
	w.reader.Next, w.reader.LeaderEpoch = at.Offset, at.LeaderEpoch
	id := w.reader.TopicID()
	switch {
	case at.TopicID != "" && id != "" && at.TopicID != id:
		return w.jump(ctx, wire.Position{TopicID: id, Epoch: at.Epoch + 1},
			fmt.Sprintf("topic %s was deleted and made again; partition %d had been read to offset %d", w.partition.Topic, w.partition.Number, at.Offset))
	case !trusted || at.TopicID != id:
		c := w.tally.Commit(time.Now())
		c.To = at.Position
		c.To.TopicID = id
		return w.send(ctx, c, -1)
	}
	return nil
}

func (w *worker) explainReset(mark *kafka.Mark, at bookmark) {
	what := "is gone"
	if mark != nil {
		what = fmt.Sprintf("was set to %d by another program", mark.Offset)
	} else if at.Position == w.Origin.StartOf(w.partition) {
		return
	}
	w.Log.Warn("the group's offset "+what+"; going on from the last commit, so that nothing is skipped or lands twice. To import again, add a source with a new name",
		"partition", w.partition.Label(), "offset", at.Offset)
}

// lastCommit works a position out from the gate's cursors and the commits that it has yet to store.
func (w *worker) lastCommit(ctx context.Context) (bookmark, error) {
	at := bookmark{Position: w.Origin.StartOf(w.partition), LeaderEpoch: -1}
	stored, err := wire.Load[wire.Cursors](w.Store, w.Names.Cursors())
	if err != nil {
		return at, err
	}
	if stored == nil {
		stored = &wire.Cursors{}
	}
	for _, c := range stored.Cursors {
		if c.Partition == w.partition {
			at.Position = c.Position
		}
	}
	commits, err := w.Kafka.ReadCommits(ctx, w.Names.CommitsTopic(), stored.Commits)
	if err != nil {
		return at, err
	}
	defer commits.Close()
	for end := commits.End(); commits.Position().Offset < end; {
		err := commits.Fetch(ctx, fetchWait, func(m *wire.Message) error {
			if c := m.Commit; c != nil && c.Partition == w.partition && c.From == at.Position {
				at.Position, at.Time = c.To, c.Time
			}
			return nil
		})
		if err != nil {
			return at, err
		}
	}
	return at, nil
}

func (w *worker) outOfRange(ctx context.Context, cause error) error {
	logs, err := w.Kafka.Logs(ctx, w.partition.Topic)
	if err != nil {
		return err
	}
	for _, log := range logs {
		if log.Partition == w.partition && log.TopicID == w.reader.TopicID() && w.reader.Next < log.Start {
			to := w.committed
			to.Offset = log.Start
			return w.jump(ctx, to, fmt.Sprintf("offsets %d to %d of %s were deleted before they were read", w.reader.Next, log.Start-1, w.partition.Label()))
		}
	}
	return cause
}

func (w *worker) truncated(ctx context.Context, offset int64) error {
	return w.jump(ctx, wire.Position{TopicID: w.committed.TopicID, Epoch: w.committed.Epoch + 1, Offset: offset},
		fmt.Sprintf("the log of %s was truncated from offset %d to %d", w.partition.Label(), w.reader.Next, offset))
}

// jump commits what has been read, records the break so that the hours around it fail, and goes on.
func (w *worker) jump(ctx context.Context, to wire.Position, why string) error {
	if err := w.commit(ctx, w.reader.Next); err != nil {
		return err
	}
	c := w.tally.Commit(time.Now())
	c.To, c.Break = to, why
	if err := w.send(ctx, c, -1); err != nil {
		return err
	}
	w.Log.Error("break in the offsets; the hours around it will fail coverage", "cause", why)
	w.tally = tally.New(w.Source, c.Time, w.Whole)
	w.reader.Next, w.reader.LeaderEpoch = to.Offset, -1
	return nil
}
