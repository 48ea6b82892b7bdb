package e2e

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/internal/hour"
)

// fleet numbers its hosts' records, across calls.
type fleet []uint64

func record(host int, sequence uint64, dt string) string {
	return fmt.Sprintf(`{"hostname":"cp%d","sequence":%d,"dt":%q,"http_method":"GET","uri_path":"/wiki/Private"}`, host, sequence, dt)
}

// at is a time some minutes after an hour's start.
func at(h hour.Hour, minutes int) time.Time {
	return h.Time().Add(time.Duration(minutes) * time.Minute)
}

// records gives each host a record every 10 seconds of [from, to).
func (f fleet) records(from, to time.Time) []string { return f.recordsAs(0, from, to) }

// recordsAs is records, with the hosts' names counted from first.
func (f fleet) recordsAs(first int, from, to time.Time) (values []string) {
	for t := from; t.Before(to); t = t.Add(10 * time.Second) {
		for host := range f {
			values = append(values, record(first+host, f[host], t.Format(time.RFC3339)))
			f[host]++
		}
	}
	return values
}

// threeInTen splits values into 30% of them, none at either end, and the rest.
func threeInTen(values []string) (some, rest []string) {
	for i, value := range values {
		if i%10 >= 3 && i%10 < 6 {
			some = append(some, value)
		} else {
			rest = append(rest, value)
		}
	}
	return some, rest
}

// trickle sends a partition its next values every 100 ms, so that it is never quiet, until stop is
// called or the test ends.
func (r *rig) trickle(partition int32, next func() []string) (stop func()) {
	ctx, cancel := context.WithCancel(r.Context())
	var sender sync.WaitGroup
	sender.Go(func() {
		for pace := time.Tick(100 * time.Millisecond); ctx.Err() == nil; <-pace {
			for _, value := range next() {
				sent := r.client.ProduceSync(r.Context(), &kgo.Record{Topic: r.topic, Partition: partition, Value: []byte(value)})
				if err := sent.FirstErr(); err != nil && r.Context().Err() == nil {
					r.Error(err)
				}
			}
		}
	})
	stop = func() {
		cancel()
		sender.Wait()
	}
	r.Cleanup(stop)
	return stop
}

// send spreads values over the partitions in turn.
func (r *rig) send(values ...string) {
	r.Helper()
	r.produce(r.client, values, func() int32 {
		r.next = (r.next + 1) % r.partitions
		return r.next
	})
}

func (r *rig) sendTo(partition int32, values ...string) {
	r.Helper()
	r.produce(r.client, values, func() int32 { return partition })
}

func (r *rig) produce(client *kgo.Client, values []string, partition func() int32) {
	r.Helper()
	records := make([]*kgo.Record, len(values))
	for i, value := range values {
		records[i] = &kgo.Record{Topic: r.topic, Partition: partition(), Value: []byte(value)}
		r.sent[value]++
	}
	must(r, client.ProduceSync(r.Context(), records...).FirstErr())
}
