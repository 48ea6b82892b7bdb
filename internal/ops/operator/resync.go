package operator

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"time"

	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// ping is a kind of command that no gate knows. The gate does nothing, and says so in its status.
const ping wire.CauseKind = "ping"

// Rewind is one partition that Resync put back to the gate's cursor.
type Rewind struct {
	wire.Cursor
	// Kept are copies, in quarantine, of staged files that hold offsets which Kafka no longer has.
	Kept []string `json:"kept"`
}

// Resync makes each partition whose commits were lost go on from the gate's cursor, and waits until
// the gate has seen that. It takes the partition's transactional id as a new owner would, so the
// daemons need not stop.
func (g Gate) Resync(ctx context.Context, timeout time.Duration) (rewinds []Rewind, err error) {
	if err := g.requireGate(); err != nil {
		return nil, err
	}
	cluster, err := kafka.Connect(ctx, g.Kafka)
	if err != nil {
		return nil, err
	}
	defer cluster.Close()
	groupOffsets, err := cluster.GroupOffsets(ctx, g.Catalog.Names.Group(role.Consumer), g.Source.Topics)
	if err != nil {
		return nil, err
	}
	status, err := g.presentStatus(ctx, cluster, timeout)
	if err != nil {
		return nil, fmt.Errorf("%w; nothing was changed", err)
	}
	logs, err := cluster.Logs(ctx, g.Source.Topics...)
	if err != nil {
		return nil, err
	}
	for _, p := range status.Partitions {
		if p.Resync == nil {
			continue
		}
		at := slices.IndexFunc(logs, func(log kafka.Log) bool { return log.Partition == p.Partition })
		if at < 0 {
			return rewinds, fmt.Errorf("%s needs resync, but is not among the topics that this configuration gives source %s", p.Label(), g.Source.Name)
		}
		r := Rewind{Cursor: wire.Cursor{Partition: p.Partition, Position: *p.Resync}}
		if err := g.rewind(ctx, cluster, &r, logs[at], groupOffsets[p.Partition]); err != nil {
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

// presentStatus returns a status of a gate that has read every commit made so far. The one in storage
// may be an earlier gate's, or that of a gate which is catching up.
func (g Gate) presentStatus(ctx context.Context, cluster *kafka.Cluster, timeout time.Duration) (status *wire.Status, err error) {
	c := wire.Command{ID: rand.Text(), Cause: wire.Cause{Kind: ping}}
	if err := cluster.Tell(ctx, g.Catalog.Names.CommitsTopic(), &wire.Message{Command: &c}); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("waited %s", timeout))
	defer cancel()
	err = poll(ctx, func() (done bool, err error) {
		status, err = g.Catalog.Status()
		return status != nil && slices.ContainsFunc(status.Outcomes, func(o wire.Outcome) bool { return o.ID == c.ID }), err
	})
	if err != nil {
		return nil, fmt.Errorf("the gate has not answered (%w)", err)
	}
	return status, nil
}

// rewind is given the partition's group offset from before the gate was asked.
func (g Gate) rewind(ctx context.Context, cluster *kafka.Cluster, r *Rewind, log kafka.Log, before kafka.GroupOffset) error {
	transactor, groupOffset, err := cluster.Claim(ctx, g.Catalog.Names.Group(role.Consumer), r.Partition)
	if err != nil {
		return err
	}
	defer transactor.Close()
	if groupOffset != nil && positionOf(*groupOffset).Before(positionOf(before)) {
		return fmt.Errorf("%s has just been put back by something else, so the gate's answer is out of date: run resync again", r.Label())
	}
	if r.Kept, err = g.keepLastCopies(r.Cursor, log); err != nil {
		return err
	}
	return transactor.CommitMessage(ctx, g.Catalog.Names.CommitsTopic(), &wire.Message{
		Commit: &wire.Commit{Progress: wire.Progress{Partition: r.Partition, From: r.Position, At: time.Now().UTC()}, To: r.Position},
		Notice: fmt.Sprintf("resync put %s back to offset %d", r.Label(), r.Offset),
	}, -1)
}

// positionOf returns the zero Position for a group offset that is not hourgate's.
func positionOf(groupOffset kafka.GroupOffset) wire.Position {
	var at wire.OffsetMetadata
	_ = json.Unmarshal([]byte(groupOffset.Metadata), &at)
	return at.Position
}

// keepLastCopies saves from the gate's sweep the files that cannot be imported again. It copies them, since
// only the gate may take a file out of staging.
func (g Gate) keepLastCopies(cursor wire.Cursor, log kafka.Log) (kept []string, err error) {
	s, names := g.Catalog.Store, g.Catalog.Names
	staged, err := store.ListOrNone(s, names.Staging())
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
		if copied, err := s.Stat(to); err != nil || copied.Size() != file.Size() {
			if found, err := copyFile(s, path.Join(names.Staging(), file.Name()), to); err != nil {
				return kept, err
			} else if !found { // It was never committed, and its worker has deleted it.
				continue
			}
		}
		kept = append(kept, s.URL(to))
	}
	return kept, nil
}

func copyFile(s store.Store, from, to string) (found bool, err error) {
	file, err := s.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer file.Close()
	return true, store.Put(s, layout.Scratch, to, func(w store.Writer) error {
		_, err := io.Copy(w, file)
		return err
	})
}
