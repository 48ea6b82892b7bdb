package sinks

import (
	"context"

	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/sinks/internal/webhook"
)

// RunWebhooks posts events to each webhook whenever this instance owns it, until ctx ends. Webhooks
// belong to the deployment, so env has no source.
func RunWebhooks(ctx context.Context, env *role.Env) error { return webhook.Run(ctx, env) }
