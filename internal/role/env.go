// Package role holds what the consumer, the gate and the sinks are each given to run with.
package role

import (
	"context"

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

// Env is what the roles of one source run with. They share it, and none changes it.
type Env struct {
	// The Supervisor's Log, like Metrics, adds the source's name to whatever passes through it.
	Supervisor
	Metrics prometheus.Registerer
	Config  *config.Config
	Source  *config.Source
	Names   layout.Source
	Origin  wire.Origin
	// TakeOver is nil unless the source followed an importer, and now lands its own files.
	TakeOver *wire.TakeOver
	Store    store.Store
	Kafka    *kafka.Cluster
}

// Share runs work for each partition of the topics that the policy gives to this instance. It returns when
// ctx ends or, in a replay, when all the work has returned.
func (e *Env) Share(ctx context.Context, role string, topics []string, work func(context.Context, wire.Partition)) error {
	return e.Policy.share(ctx, e, role, topics, work)
}
