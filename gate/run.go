// Package gate decides when each hour of a source is ready and whether it is good, and publishes it.
package gate

import (
	"context"

	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/wire"
)

// Run judges the source whenever this instance owns it, until ctx ends. With env.Whole it returns
// once every hour has its verdict.
func Run(ctx context.Context, env *role.Env) error {
	metrics := newMetrics(env)
	if env.Whole {
		return drive(ctx, env, metrics, nil)
	}
	return env.Share(ctx, role.Gate, []string{env.Names.CommitsTopic()}, func(ctx context.Context, _ wire.Partition) {
		defer metrics.disown()
		env.Keep(ctx, role.Gate, "driver", func(ctx context.Context, task *role.Task) error { return drive(ctx, env, metrics, task) })
	})
}
