package wire

import (
	"cmp"
	"fmt"
	"time"

	"github.com/hourgate/hourgate/internal/config"
)

// Partition is one of Kafka's.
type Partition struct {
	Topic  string `json:"topic"`
	Number int32  `json:"partition"`
}

// Label names the partition in messages.
func (p Partition) Label() string { return fmt.Sprintf("%s/%d", p.Topic, p.Number) }

// Compare orders by topic, then number.
func (p Partition) Compare(o Partition) int {
	return cmp.Or(cmp.Compare(p.Topic, o.Topic), cmp.Compare(p.Number, o.Number))
}

// Position is a place in a partition's log.
type Position struct {
	// TopicID is empty where the broker has none.
	TopicID string `json:"topic_id"`
	// Epoch grows each time that offsets start again, so that (Epoch, Offset) never repeats. It is 0 in
	// hourgate's own topics.
	Epoch  int   `json:"epoch"`
	Offset int64 `json:"offset"`
}

// Before reports whether p comes earlier in the partition's history than o.
func (p Position) Before(o Position) bool {
	return cmp.Or(cmp.Compare(p.Epoch, o.Epoch), cmp.Compare(p.Offset, o.Offset)) < 0
}

// Cursor is a Position together with its partition.
type Cursor struct {
	Partition
	Position
}

// OffsetMetadata is the metadata of a data partition's group offset. It repeats the offset, so that one
// moved by another program is known.
type OffsetMetadata struct {
	V1
	Position
	// LeaderEpoch is that of the last batch read, or -1.
	LeaderEpoch int32 `json:"leader_epoch"`
	// Time is the partition's, and At the wall clock's, in Unix seconds.
	Time int64 `json:"time"`
	At   int64 `json:"at"`
}

// Cursors is the gate's view of what is committed, as of an offset in the commits topic. With the
// commits after that offset it gives the true position of a partition whose group offset is lost.
type Cursors struct {
	V1
	Commits CommitsPosition `json:"commits"`
	Cursors []Cursor        `json:"cursors"`
}

// CommitsPosition is a Position in a commits topic, where one message may take several records.
type CommitsPosition struct {
	Position
	// Begun holds, by key, the beginnings of messages whose last record is still to be read.
	Begun map[string][]byte `json:"begun"`
}

// Deployment is written once, into a new storage root.
type Deployment struct {
	V1
	Name      string `json:"name"`
	ClusterID string `json:"kafka_cluster_id"`
}

// Claim is a record of the root topic. It gives the deployment's state in Kafka to the storage root
// that holds ID. It counts only if it is the first, or Previous is the ID of the last that counted, so
// of two claims made at once exactly one wins.
type Claim struct {
	V1
	ID       string    `json:"id"`
	Previous string    `json:"previous,omitempty"`
	At       time.Time `json:"at"`
	Location
}

// Location tells a storage root from a copy of it.
type Location struct {
	URL string `json:"root"`
	// Inode is that of the folder with hourgate's state, or 0 if the file system has none. It differs
	// in a copy that has the same path on another host.
	Inode uint64 `json:"inode,omitempty"`
}

// Origin is written once, when a source first starts.
type Origin struct {
	V1
	Created time.Time     `json:"created"`
	Format  config.Format `json:"fields"`
	Path    string        `json:"path"`
	// Follows says that the source began beside another importer.
	Follows bool `json:"follows,omitempty"`
	// Start lists the partitions of that day. Any other is read from its beginning.
	Start []Cursor `json:"start"`
}

// StartOf returns where a partition is read from if nothing of it has been committed.
func (o *Origin) StartOf(p Partition) Position { return positionOf(o.Start, p) }

// Of returns a partition's cursor, or the zero Position.
func (c *Cursors) Of(p Partition) Position { return positionOf(c.Cursors, p) }

func positionOf(cursors []Cursor, p Partition) Position {
	for _, c := range cursors {
		if c.Partition == p {
			return c.Position
		}
	}
	return Position{}
}
