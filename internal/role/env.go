// Package role holds what the consumer, the gate and the sinks are each given to run with.
package role

import (
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// The roles, as --roles, groups and metrics name them.
const (
	Consumer = "consumer"
	Gate     = "gate"
	Sinks    = "sinks"
)

// Env is one source's surroundings. Its roles share it, and none changes it. Work for the
// whole deployment has no Source, Names, Origin or Store.
type Env struct {
	Config *config.Config
	Source *config.Source
	Names  layout.Source
	Origin wire.Origin
	// TakeOver is nil unless the source followed an importer, and now lands its own files.
	TakeOver *wire.TakeOver
	Store    store.Store
	Kafka    *kafka.Cluster
	// Log and Metrics add the source's name to whatever passes through them.
	Log     *slog.Logger
	Metrics prometheus.Registerer
	Health  *Health
	// Whole says that the topics hold all the input already, in any order, as in a replay.
	Whole bool
}
