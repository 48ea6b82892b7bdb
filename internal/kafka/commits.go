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

// Commits reads whole messages from a commits topic. It passes over what is gone or unreadable with
// a notice: if that held a commit, the partition's next one will not follow on, and that is caught.
type Commits struct {
	reader *Reader
	begun  Assembler
	notice string // To be passed on first.
}

// ReadCommits opens a commits topic at a position; the zero one is its beginning.
func (c *Cluster) ReadCommits(ctx context.Context, topic string, from wire.CommitsPosition) (*Commits, error) {
	logs, err := c.Logs(ctx, topic)
	if err != nil {
		return nil, err
	}
	log := logs[0]
	r, err := c.Read(ctx, log.Partition)
	if err != nil {
		return nil, err
	}
	r.Next, r.End = log.Start, log.End
	commits := &Commits{reader: r, begun: Assembler{}}
	switch {
	case from.TopicID != "" && from.TopicID != log.TopicID:
		commits.notice = fmt.Sprintf("topic %s was deleted and made again", topic)
	case from.Offset < log.Start:
		commits.notice = fmt.Sprintf("offsets %d to %d of %s were deleted before the gate read them", from.Offset, log.Start-1, topic)
	case from.Offset > log.End:
		r.Next, commits.notice = log.End, fmt.Sprintf("topic %s was truncated from offset %d to %d", topic, from.Offset, log.End)
	default:
		r.Next = from.Offset
		maps.Copy(commits.begun, from.Begun)
	}
	return commits, nil
}

// Fetch waits up to wait for messages, and passes them to visit. After an error, open the topic again.
func (c *Commits) Fetch(ctx context.Context, wait time.Duration, visit func(*wire.Message) error) error {
	if notice := c.notice; notice != "" {
		c.notice = ""
		return visit(&wire.Message{Notice: notice})
	}
	return c.reader.Fetch(ctx, wait, func(records []*kgo.Record) error {
		for _, record := range records {
			m, err := c.begun.Add(record)
			if errors.Is(err, wire.ErrVersion) {
				m = &wire.Message{Notice: fmt.Sprintf("offset %d of %s has a format version that this hourgate cannot read, and was passed over", record.Offset, record.Topic)}
			} else if err != nil { // Its text could quote whatever was sent here by mistake.
				m = &wire.Message{Notice: fmt.Sprintf("offset %d of %s is not a message of hourgate's", record.Offset, record.Topic)}
			}
			if m == nil {
				continue
			}
			if err := visit(m); err != nil {
				return err
			}
		}
		return nil
	})
}

// Position is valid until the next Fetch.
func (c *Commits) Position() wire.CommitsPosition {
	return wire.CommitsPosition{TopicID: c.reader.TopicID(), Offset: c.reader.Next, Begun: c.begun}
}

// End is the topic's end, as last seen.
func (c *Commits) End() int64 { return c.reader.End }

// Close closes the connections.
func (c *Commits) Close() { c.reader.Close() }
