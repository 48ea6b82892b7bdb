// Package sinks reacts to the hours that the gate publishes, by running loaders and calling webhooks.
package sinks

import (
	"context"

	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/sinks/internal/launcher"
	"github.com/hourgate/hourgate/sinks/internal/loader"
)

// Run runs one source's loaders whenever this instance owns them, until ctx ends. It returns at once if
// the source has no loader.
//
// In a replay it loads every hour there is, and returns nil when nothing is left to try. A load
// that failed is then told by its receipt and its events, not by an error.
func Run(ctx context.Context, env *role.Env) error {
	if len(env.Config.LoadersOf(env.Source.Name)) == 0 {
		return nil
	}
	loaders := loader.New(env, launcher.Run)
	// The commits topic has one partition, so the source's loaders have one owner.
	return env.Share(ctx, role.Sinks, []string{env.Names.CommitsTopic()}, func(ctx context.Context, _ wire.Partition) { loaders.Run(ctx) })
}
