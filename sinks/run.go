// Package sinks reacts to the hours that the gate publishes, by running loaders and calling webhooks.
package sinks

import (
	"context"

	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/sinks/internal/launcher"
	"github.com/hourgate/hourgate/sinks/internal/loader"
)

// Run runs one source's loaders whenever this instance owns them, and returns nil when ctx ends.
//
// With env.Whole it loads every hour there is, and returns nil when nothing is left to try. A load
// that failed is then told by its receipt and its events, not by an error.
func Run(ctx context.Context, env *role.Env) error {
	if len(env.Config.LoadersOf(env.Source.Name)) == 0 {
		if !env.Whole {
			<-ctx.Done()
		}
		return nil
	}
	loaders, err := loader.New(env, launcher.Run)
	if err != nil {
		return err
	}
	if env.Whole {
		return loaders.Finish(ctx)
	}
	// Nothing is read from the commits topic: its one partition picks the one owner.
	return env.Share(ctx, role.Sinks, []string{env.Names.CommitsTopic()},
		func(ctx context.Context, _ wire.Partition) { loaders.Follow(ctx) })
}
