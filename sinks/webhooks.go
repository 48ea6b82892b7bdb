package sinks

import (
	"context"

	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/sinks/internal/webhook"
)

// RunWebhooks posts events to each webhook whenever this instance owns it, until ctx ends. Webhooks
// belong to the deployment, so env has no source. An instance that does not deliver still lists them in
// its metrics, so that one without an owner raises an alert.
func RunWebhooks(ctx context.Context, env *role.Env, deliver bool) error {
	return webhook.Run(ctx, env, deliver)
}
