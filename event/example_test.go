package event_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/event"
)

// A subscriber that acts on each good hour. Its group keeps its place while it is down.
func Example() {
	brokers, stop := brokersWithOneGoodHour() // Use your own brokers' addresses.
	defer stop()

	client, err := kgo.NewClient(
		kgo.SeedBrokers(brokers...),
		kgo.ConsumeTopics("hourgate.events"),
		kgo.ConsumerGroup("pageviews"),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), // The default would show aborted events too.
		kgo.DisableAutoCommit(),
	)
	if err != nil {
		log.Panic(err)
	}
	defer client.Close()

	ctx := context.Background()
	for done := false; !done; { // A real subscriber goes on for ever.
		fetches := client.PollFetches(ctx)
		if err := fetches.Err(); err != nil {
			log.Panic(err)
		}
		for record := range fetches.RecordsAll() {
			var e event.Event
			if err := json.Unmarshal(record.Value, &e); err != nil {
				log.Panic(err)
			}
			if e.Type == event.PartitionGood {
				fmt.Println(e.ID, "has", e.Data.Stats.CountActual, "records in", e.Data.Path)
				done = true
			}
		}
		// Commit after the work, so that a crash repeats an event and never skips one.
		if err := client.CommitUncommittedOffsets(ctx); err != nil {
			log.Panic(err)
		}
	}
	// Output:
	// text/2026-03-01T14/1/partition-good has 7200 records in /data/raw/text/year=2026/month=03/day=01/hour=14
}
