package operator

import (
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/layout"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/wire"
)

// Rewind is one partition that Resync put back to the gate's cursor.
type Rewind struct {
	wire.Cursor
	// Kept are staged files that hold offsets which Kafka no longer has. They were moved to quarantine.
	Kept []string `json:"kept"`
}

// Resync makes each partition whose commits were lost go on from the gate's cursor, and waits until
// the gate has seen that. It takes the partition's transactional id as a new owner would, so the
// daemons need not stop.
func (g Gate) Resync(ctx context.Context, timeout time.Duration) (rewinds []Rewind, err error) {
	cluster, err := g.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer cluster.Close()
	status, err := g.Catalog.Status()
	if status == nil {
		return nil, err
	}
	logs, err := cluster.Logs(ctx, g.Source.Topics...)
	if err != nil {
		return nil, err
	}
	for _, log := range logs {
		at := slices.IndexFunc(status.Partitions, func(p wire.PartitionStatus) bool { return p.Partition == log.Partition && p.Resync != nil })
		if at < 0 {
			continue
		}
		r := Rewind{Cursor: wire.Cursor{Partition: log.Partition, Position: *status.Partitions[at].Resync}}
		if err := g.rewind(ctx, cluster, &r, log); err != nil {
			return rewinds, err
		}
		rewinds = append(rewinds, r)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the gate has not caught up after %s; see hourgate status", timeout))
	defer cancel()
	return rewinds, poll(ctx, func() (bool, error) {
		status, err := g.Catalog.Status()
		return status != nil && !slices.ContainsFunc(status.Partitions, func(p wire.PartitionStatus) bool { return p.Resync != nil }), err
	})
}

func (g Gate) rewind(ctx context.Context, cluster *kafka.Cluster, r *Rewind, log kafka.Log) error {
	transactor, _, err := cluster.Claim(ctx, g.Catalog.Names.Group(role.Consumer), r.Partition)
	if err != nil {
		return err
	}
	defer transactor.Close()
	if r.Kept, err = g.keepLastCopies(r.Cursor, log); err != nil {
		return err
	}
	return transactor.CommitMessage(ctx, g.Catalog.Names.CommitsTopic(), &wire.Message{
		Commit: &wire.Commit{Progress: wire.Progress{Partition: r.Partition, From: r.Position, At: time.Now().UTC()}, To: r.Position},
		Notice: fmt.Sprintf("resync put %s back to offset %d", r.Label(), r.Offset),
	}, -1)
}

// keepLastCopies saves from the gate's sweep the files that cannot be imported again.
func (g Gate) keepLastCopies(cursor wire.Cursor, log kafka.Log) (kept []string, err error) {
	s, names := g.Catalog.Store, g.Catalog.Names
	staged, err := s.List(names.Staging())
	if err != nil {
		return nil, err
	}
	for _, file := range staged {
		n, ok := layout.ParseSegmentName(file.Name())
		unknown := ok && n.Topic == cursor.Topic && n.Partition == cursor.Number && !(wire.Position{Epoch: n.Epoch, Offset: n.From}).Before(cursor.Position)
		if !unknown || n.From >= log.Start && cursor.TopicID == log.TopicID {
			continue
		}
		to := path.Join(names.QuarantineRoot(), "resync", file.Name())
		if err := s.MkdirAll(path.Dir(to)); err != nil {
			return kept, err
		}
		if err := s.Rename(path.Join(names.Staging(), file.Name()), to); err != nil {
			return kept, err
		}
		kept = append(kept, s.URL(to))
	}
	return kept, nil
}
