package prepare

import (
	"context"
	"time"

	"github.com/hourgate/hourgate/internal/layout"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/store"
)

// Watch goes on checking what Source checked, until ctx ends. Without it some stalls would fail no
// task: a deleted topic has no partition for anyone to own, and a slow source seldom writes.
func Watch(ctx context.Context, env *role.Env) {
	env.Keep(ctx, "daemon", "watch", func(ctx context.Context, task *role.Task) error {
		if _, err := env.Kafka.Logs(ctx, env.Source.Topics...); err != nil {
			return err
		}
		if err := ensureTopics(ctx, env); err != nil {
			return err
		}
		if err := store.Probe(env.Store, layout.Scratch); err != nil {
			return err
		}
		task.Working()
		select {
		case <-ctx.Done():
		case <-time.After(min(env.Source.Readiness.IdleAfter, 20*time.Second)):
		}
		return nil
	})
}
