package prepare

import (
	"log/slog"
	"slices"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/storage/layout"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newBroker(t *testing.T) *kfake.Cluster {
	broker := must(kfake.NewCluster(kfake.NumBrokers(3), kfake.SeedTopics(1, "logs")))
	t.Cleanup(broker.Close)
	return broker
}

// startAtOnce starts an instance with one source in each root, and returns how each fared.
func startAtOnce(t *testing.T, broker *kfake.Cluster, roots []string, sources ...config.Source) []error {
	results := make([]error, len(roots))
	var starting sync.WaitGroup
	for i, root := range roots {
		cfg := config.Default()
		cfg.Kafka.Brokers, cfg.Sources = broker.ListenAddrs(), []config.Source{sources[i%len(sources)]}
		cluster := must(kafka.Connect(t.Context(), cfg.Kafka))
		t.Cleanup(cluster.Close)
		d := &Deployment{Config: cfg, Kafka: cluster, Store: must(backend.Open(root)), Log: slog.New(slog.DiscardHandler)}
		starting.Go(func() {
			if results[i] = d.Claim(t.Context()); results[i] == nil {
				_, results[i] = d.Source(t.Context(), &cfg.Sources[0])
			}
		})
	}
	starting.Wait()
	return results
}

func started(results []error) int {
	return len(slices.DeleteFunc(slices.Clone(results), func(err error) bool { return err != nil }))
}

func TestInstancesThatShareANewRootAllStart(t *testing.T) {
	broker := newBroker(t)
	broker.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.ListOffsets}, Topic: layout.RootTopic("hourgate"), Err: kerr.NotLeaderForPartition, Count: 20})
	if results := startAtOnce(t, broker, slices.Repeat([]string{t.TempDir()}, 6), config.DefaultSource("text", "logs")); started(results) != 6 {
		t.Errorf("got %v", results)
	}
}

func TestOfSeveralNewRootsExactlyOneIsClaimed(t *testing.T) {
	roots := []string{t.TempDir(), t.TempDir(), t.TempDir(), t.TempDir()}
	if results := startAtOnce(t, newBroker(t), roots, config.DefaultSource("text", "logs")); started(results) != 1 {
		t.Errorf("got %v", results)
	}
}

func TestOfTwoNewSourcesWithOnePathAtMostOneStarts(t *testing.T) {
	a, b := config.DefaultSource("a", "logs"), config.DefaultSource("b", "logs")
	a.Path = "raw/${YEAR}/${MONTH}/${DAY}/${HOUR}"
	b.Path = a.Path
	broker, roots := newBroker(t), slices.Repeat([]string{t.TempDir()}, 2)
	if results := startAtOnce(t, broker, roots, a, b); started(results) > 1 {
		t.Error("both started")
	}
	// If each gave way to the other, the first to try again starts.
	if again := slices.Concat(startAtOnce(t, broker, roots[:1], a), startAtOnce(t, broker, roots[:1], b)); started(again) != 1 {
		t.Errorf("got %v", again)
	}
}
