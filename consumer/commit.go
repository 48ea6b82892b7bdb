package consumer

import (
	"context"
	"encoding/json"
	"time"

	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/wire"
)

// commit makes the offsets before next safe: files first, then one transaction. A crash between
// them reads the offsets again, and the gate sweeps the orphans.
func (w *worker) commit(ctx context.Context, next int64) error {
	if next == w.committed.Offset {
		return nil
	}
	c := w.tally.Commit(time.Now())
	c.To = w.committed
	c.To.Offset = next
	var records int64
	for _, s := range c.Segments {
		records += s.File.Records
	}
	for i := range c.Segments {
		file := &c.Segments[i].File
		if err := w.segments[i].Close(file); err != nil {
			return err
		}
		at := &file.Offsets
		at.Partition, at.Epoch, at.From, at.To, at.CommitRecords = w.partition, c.To.Epoch, w.committed.Offset, next, records
	}
	w.segments = nil
	leaderEpoch := w.reader.LeaderEpoch
	if next != w.reader.Next { // Within a batch, whose epoch the reader does not know yet.
		leaderEpoch = -1
	}
	return w.send(ctx, c, leaderEpoch)
}

// send is not cut short by a shutdown or a rebalance; it has a time limit of its own.
func (w *worker) send(ctx context.Context, c *wire.Commit, leaderEpoch int32) error {
	c.Partition, c.From = w.partition, w.committed
	records, err := (&wire.Message{Commit: c}).Records(w.Names.CommitsTopic())
	if err != nil {
		return err
	}
	metadata, err := json.Marshal(bookmark{Position: c.To, LeaderEpoch: leaderEpoch, Time: c.Time})
	if err != nil {
		return err
	}
	if err := w.transactor.Commit(context.WithoutCancel(ctx), kafka.Mark{Offset: c.To.Offset, Metadata: string(metadata)}, records...); err != nil {
		return err
	}
	w.committed = c.To
	w.metrics.committed(c)
	return nil
}
