package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/internal/wire"
)

// ErrCommitsLost means that a commits topic no longer holds what its reader needs next.
var ErrCommitsLost = errors.New("commits are lost")

// Commits reads whole messages from a commits topic.
type Commits struct {
	reader *Reader
	begun  wire.Assembler
}

// ReadCommits opens a commits topic at a position; the zero one is its beginning.
func (c *Cluster) ReadCommits(ctx context.Context, topic string, from wire.CommitsPosition) (*Commits, error) {
	logs, err := c.Logs(ctx, topic)
	if err != nil {
		return nil, err
	}
	switch log := logs[0]; {
	case from.TopicID != "" && from.TopicID != log.TopicID:
		return nil, fmt.Errorf("%w: topic %s was deleted and made again", ErrCommitsLost, topic)
	case from.Offset < log.Start:
		return nil, fmt.Errorf("%w: offset %d of %s is needed, and the topic now starts at %d", ErrCommitsLost, from.Offset, topic, log.Start)
	}
	r, err := c.Read(ctx, logs[0].Partition)
	if err != nil {
		return nil, err
	}
	r.Next, r.End = from.Offset, logs[0].End
	commits := &Commits{reader: r, begun: wire.Assembler{}}
	maps.Copy(commits.begun, from.Begun)
	return commits, nil
}

// Fetch waits up to wait for messages, and passes them to visit. After an error, open the topic again.
func (c *Commits) Fetch(ctx context.Context, wait time.Duration, visit func(*wire.Message) error) error {
	err := c.reader.Fetch(ctx, wait, func(records []*kgo.Record) error {
		for _, record := range records {
			m, err := c.begun.Add(record)
			if m != nil {
				err = visit(m)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	var truncated *TruncatedError
	if errors.Is(err, ErrOutOfRange) || errors.Is(err, ErrRemade) || errors.As(err, &truncated) {
		return fmt.Errorf("%w: %w", ErrCommitsLost, err)
	}
	return err
}

// Position is valid until the next Fetch.
func (c *Commits) Position() wire.CommitsPosition {
	return wire.CommitsPosition{TopicID: c.reader.TopicID(), Offset: c.reader.Next, Begun: c.begun}
}

// End is the topic's end, as last seen.
func (c *Commits) End() int64 { return c.reader.End }

// Close closes the connections.
func (c *Commits) Close() { c.reader.Close() }
