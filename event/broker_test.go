package event_test

import (
	"context"
	"encoding/json"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// brokersWithOneGoodHour aborts the event before it commits it, as a gate that crashed would, so the
// example prints it twice unless it reads at read_committed.
func brokersWithOneGoodHour() (brokers []string, stop func()) {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "hourgate.events"))
	check(err)
	client, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.TransactionalID("gate"))
	check(err)
	defer client.Close()
	value, err := json.Marshal(goodEvent())
	check(err)
	ctx := context.Background()
	for _, end := range []kgo.TransactionEndTry{kgo.TryAbort, kgo.TryCommit} {
		check(client.BeginTransaction())
		check(client.ProduceSync(ctx, &kgo.Record{Topic: "hourgate.events", Key: []byte("text"), Value: value}).FirstErr())
		check(client.EndTransaction(ctx, end))
	}
	return cluster.ListenAddrs(), cluster.Close
}
