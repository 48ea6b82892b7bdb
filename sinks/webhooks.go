package sinks

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/sinks/internal/webhook"
)

// RunWebhooks posts events to each webhook whenever this instance owns it, until ctx ends. An instance that
// does not deliver still lists the webhooks in its metrics, so that one without an owner raises an alert.
func RunWebhooks(ctx context.Context, cfg *config.Config, cluster *kafka.Cluster, supervisor *role.Supervisor, metrics prometheus.Registerer, deliver bool) error {
	return webhook.Run(ctx, webhook.Env{Config: cfg, Kafka: cluster, Supervisor: supervisor, Metrics: metrics}, deliver)
}
