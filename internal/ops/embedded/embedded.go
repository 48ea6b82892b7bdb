// Package embedded is a Kafka broker inside the process, for runs that need no cluster.
package embedded

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/record/lines"
	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
)

// MaxBatch holds the longest line that can be read, with its framing.
const MaxBatch = lines.MaxLength + 1<<20

// Broker listens on loopback, and keeps its log in a temporary folder so that the heap stays small.
type Broker struct {
	cluster *kfake.Cluster
	dir     string
}

// Start returns a broker that has one topic.
func Start(topic string, partitions int32) (*Broker, error) {
	dir, err := os.MkdirTemp("", "hourgate-broker-")
	if err != nil {
		return nil, fmt.Errorf("start the embedded broker: %w", err)
	}
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.DataDir(dir), kfake.SeedTopics(partitions, topic),
		kfake.BrokerConfigs(map[string]string{"message.max.bytes": strconv.Itoa(MaxBatch)}))
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, fmt.Errorf("start the embedded broker: %w", err)
	}
	return &Broker{cluster: cluster, dir: dir}, nil
}

// Addresses is the value for kafka.brokers.
func (b *Broker) Addresses() []string { return b.cluster.ListenAddrs() }

// Close stops the broker and deletes its log.
func (b *Broker) Close() {
	b.cluster.Close()
	_ = os.RemoveAll(b.dir)
}

// RequireUnused refuses a storage root that an earlier run has used. Its stored offsets would not exist in a
// new broker.
func RequireUnused(storage config.Storage) error {
	s, err := backend.OpenToRead(storage.Root, backend.WithLogin(storage.Kerberos, storage.S3))
	if errors.Is(err, store.ErrNoRoot) {
		return nil
	} else if err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	defer s.Close()
	used, err := store.Exists(s, layout.Internal)
	if used {
		return fmt.Errorf("%s holds an earlier run: remove it, or give --out another folder", storage.Root)
	}
	return err
}
