package driver

import (
	"context"
	"log/slog"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/journal"
	"github.com/hourgate/hourgate/internal/wire"
)

// Options are a Driver's surroundings. The daemon gives it real ones, and the simulation its own.
type Options struct {
	machine.Settings
	catalog.Catalog
	Kafka Kafka
	Log   *slog.Logger
	Now   func() time.Time
	// Tick is how long a turn reads before it acts. With 0 it reads to the end of the commits topic.
	Tick time.Duration
	// StatusEvery is how often to look whether the status has changed, or 0 to write none.
	StatusEvery time.Duration
	// Go runs slow work beside the Driver. It may also run it at once, or between two turns.
	Go func(func())
	// OwnChecks runs the user's own checks on a published revision.
	OwnChecks func(context.Context, *wire.Manifest) []event.Check
	Observer  Observer
}

// Kafka is what the gate of one source asks of the brokers.
type Kafka interface {
	// NewAnnouncer fences the earlier owners' announcers.
	NewAnnouncer(context.Context) (journal.Announcer, error)
	ReadCommits(ctx context.Context, from wire.CommitsPosition) (Commits, error)
	// Ends returns the partitions of some topics, and where each ends now.
	Ends(ctx context.Context, topics []string) ([]wire.Cursor, error)
	// Landed is asked only if the source follows another importer.
	Landed(context.Context) (map[wire.Partition]wire.ImporterOffset, error)
}

// Commits reads the commits topic, as kafka.Commits describes.
type Commits interface {
	Fetch(ctx context.Context, wait time.Duration, visit func(*wire.Message) error) error
	Position() wire.CommitsPosition
	End() int64
	Close()
}

// Observer hears of what the Driver has done, for the metrics.
type Observer interface {
	Published(*wire.Manifest)
	// Quarantined counts records that came too late to land.
	Quarantined(records int64)
	// Dropped counts records that came for an hour after an operator had purged it.
	Dropped(records int64)
	Status(*wire.Status)
}
