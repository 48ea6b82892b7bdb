package consumer

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/record/tally"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// resume goes on from the last commit, whatever has happened to the group's offset.
func (w *worker) resume(ctx context.Context, groupOffset *kafka.GroupOffset) error {
	var at wire.OffsetMetadata
	trusted := groupOffset != nil && json.Unmarshal([]byte(groupOffset.Metadata), &at) == nil && at.Offset == groupOffset.Offset
	var notice string
	if !trusted {
		var err error
		if at, err = w.lastCommit(ctx); err != nil {
			return fmt.Errorf("find the position of %s: %w", w.partition.Label(), err)
		}
		notice = w.explainReset(groupOffset, at)
	}
	w.committed, w.tally = at.Position, tally.New(w.Source, at.Time, w.Policy.Bounded())
	w.reader.Next, w.reader.LeaderEpoch = at.Offset, at.LeaderEpoch
	w.fetchedAt = time.Unix(at.At, 0)
	id := w.reader.TopicID()
	switch {
	case at.TopicID != "" && id != "" && at.TopicID != id:
		return w.recordBreak(ctx, wire.Position{TopicID: id, Epoch: at.Epoch + 1},
			fmt.Sprintf("topic %s was deleted and made again; partition %d had been read to offset %d", w.partition.Topic, w.partition.Number, at.Offset))
	case !trusted || at.TopicID != id:
		c := w.tally.Commit(time.Now())
		c.To = at.Position
		c.To.TopicID = id
		return w.send(ctx, &wire.Message{Commit: c, Notice: notice}, -1)
	}
	return nil
}

// explainReset returns nothing for a partition that has never had an offset.
func (w *worker) explainReset(groupOffset *kafka.GroupOffset, at wire.OffsetMetadata) string {
	what := "had expired or was deleted"
	if groupOffset != nil {
		what = fmt.Sprintf("was reset to %d by another program", groupOffset.Offset)
	} else if at.Position == w.Origin.StartOf(w.partition) {
		return ""
	}
	notice := fmt.Sprintf("the offset of group %s in %s %s. Import goes on from its last commit, at offset %d, so nothing is skipped or lands twice and no resync is needed. To import records again, use a source with a new name",
		w.Names.Group(role.Consumer), w.partition.Label(), what, at.Offset)
	w.Log.Warn(notice)
	return notice
}

// lastCommit works a position out from the gate's cursors and the commits that it has yet to store.
func (w *worker) lastCommit(ctx context.Context) (wire.OffsetMetadata, error) {
	at := wire.OffsetMetadata{Position: w.Origin.StartOf(w.partition), LeaderEpoch: -1}
	stored, err := store.Load[wire.Cursors](w.Store, w.Names.Cursors())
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
	err = w.Kafka.Messages(ctx, w.Names.CommitsTopic(), stored.Commits, func(m *wire.Message) error {
		if c := m.Commit; c != nil && c.Partition == w.partition && c.From == at.Position {
			at.Position, at.Time, at.At = c.To, c.Time, c.At.Unix()
		}
		return nil
	})
	return at, err
}

// checkPartition lets an idle worker notice that `resync`, or a paused owner, has moved its group offset, and any
// worker that its topic has become compacted.
func (w *worker) checkPartition(ctx context.Context, now time.Time) error {
	if now.Sub(w.checkedAt) < min(30*time.Second, w.Source.Readiness.IdleAfter) {
		return nil
	}
	w.checkedAt = now
	if moved, _ := w.transactor.Moved(ctx); moved { // If Kafka cannot say, the next commit will.
		return fmt.Errorf("the offset of %s was moved; starting again from there", w.partition.Label())
	}
	return w.refuseCompacted(ctx, w.partition.Topic)
}
