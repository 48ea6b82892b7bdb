package consumer

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"log/slog"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/wire"
)

const topic = "requests"

// world is a broker with one partition of records, and a storage root.
type world struct {
	*testing.T
	role.Env
	broker *kfake.Cluster
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func newWorld(t *testing.T) *world {
	source := config.DefaultSource("text", topic)
	names, cfg := layout.For("hourgate", &source), config.Default()
	broker := must(kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, topic, names.CommitsTopic())))
	t.Cleanup(broker.Close)
	cfg.Kafka.Brokers = broker.ListenAddrs()
	w := &world{T: t, broker: broker, Env: role.Env{
		Config: cfg, Source: &source, Names: names, Store: must(backend.Open(t.TempDir())), Kafka: must(kafka.Connect(t.Context(), cfg.Kafka)),
		Supervisor: role.Supervisor{Log: slog.New(slog.DiscardHandler), Health: &role.Health{}},
	}}
	t.Cleanup(w.Kafka.Close)
	check(w.Store.MkdirAll(names.Staging()))
	return w
}

// records returns one host's records, from one number up to another.
func records(from, to int64) (lines []string) {
	start := time.Date(2024, 3, 1, 14, 0, 0, 0, time.UTC).Unix()
	for n := from; n < to; n++ {
		lines = append(lines, fmt.Sprintf(`{"hostname":"cp1","sequence":%d,"dt":%d}`, n, start+n))
	}
	return lines
}

func (w *world) send(values ...string) {
	for _, value := range values {
		check(w.Kafka.Append(w.Context(), topic, nil, []byte(value)))
	}
}

// run starts a consumer, which stops once it has committed the whole topic.
func (w *world) run() error {
	ctx, stop := context.WithCancelCause(w.Context())
	defer stop(nil)
	env := w.Env
	env.Policy, env.Metrics = role.Replay{Stop: stop}, prometheus.NewRegistry()
	check(Run(ctx, &env))
	return context.Cause(ctx)
}

// commits returns all that were made, and checks that each begins where the one before ended.
func (w *world) commits() (all []*wire.Commit) {
	check(w.Kafka.Messages(w.Context(), w.Names.CommitsTopic(), wire.CommitsPosition{}, func(m *wire.Message) error {
		if c := m.Commit; c != nil {
			if len(all) > 0 && c.From != all[len(all)-1].To {
				w.Errorf("a commit from %v follows one to %v", c.From, all[len(all)-1].To)
			}
			all = append(all, c)
		}
		return nil
	}))
	return all
}

// committed returns what the committed files hold, and how many records were only counted.
func (w *world) committed() (landed, quarantined string, counted int64) {
	for _, c := range w.commits() {
		for _, s := range c.Segments {
			switch {
			case s.Followed:
				counted += s.File.Records
			case s.Sets == nil:
				quarantined += w.read(s.File.Name)
			default:
				landed += w.read(s.File.Name)
			}
		}
	}
	return landed, quarantined, counted
}

func (w *world) read(name string) string {
	file := must(w.Store.Open(name))
	defer file.Close()
	return string(must(io.ReadAll(must(gzip.NewReader(file)))))
}
