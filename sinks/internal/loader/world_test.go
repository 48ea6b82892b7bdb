package loader

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"path"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/fence"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/sinks/internal/launcher"
)

var noon = hour.Of(time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC))

// world is a broker, a storage root and a gate played by the test.
type world struct {
	*testing.T
	role.Env
	gate fence.Fence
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
	source := config.DefaultSource("text", "requests")
	names := layout.For("hourgate", &source)
	broker := must(kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, names.CommitsTopic(), names.EventsTopic())))
	t.Cleanup(broker.Close)
	cfg := config.Default()
	cfg.Kafka.Brokers = broker.ListenAddrs()
	cfg.Loaders = []config.Loader{config.DefaultLoader("refine", config.Refine)}
	w := &world{T: t, Env: role.Env{
		Config: cfg, Source: &source, Names: names, Store: must(backend.Open(t.TempDir())),
		Kafka:      must(kafka.Connect(t.Context(), cfg.Kafka)),
		Supervisor: role.Supervisor{Policy: role.Live{}, Log: slog.New(slog.DiscardHandler), Health: &role.Health{}, SourceName: source.Name},
	}}
	t.Cleanup(w.Kafka.Close)
	w.gate = must(fence.Claim(w.Store, names.Fences(role.Gate)))
	return w
}

// write stores a revision and tells nobody.
func (w *world) write(h hour.Hour, revision, files int, verdict event.Verdict) *wire.Manifest {
	m := &wire.Manifest{Source: "text", Hour: h, Revision: revision, Stats: event.Stats{Verdict: verdict}}
	for i := range files {
		m.Files = append(m.Files, wire.File{Name: strconv.Itoa(i)})
	}
	check(w.gate.Write(w.Names.Manifest(h, revision), wire.Marshal(m)))
	return m
}

func (w *world) tell(h hour.Hour, revision, files int, verdict event.Verdict) {
	kind := map[event.Verdict]event.Type{event.Pending: event.PartitionReady, event.Good: event.PartitionGood, event.Bad: event.PartitionBad}[verdict]
	e := w.write(h, revision, files, verdict).Event(kind, time.Now())
	check(w.Kafka.Send(w.Context(), &kgo.Record{Topic: w.Names.EventsTopic(), Value: wire.Marshal(e)}))
}

// instance retries at once, and scans only when it starts.
func (w *world) instance(launch Launch) *Loaders {
	env := w.Env
	env.Metrics = prometheus.NewRegistry()
	l := New(&env, launch)
	l.pace = pace{firstRetry: time.Millisecond, longestRetry: time.Millisecond, scan: time.Hour}
	return l
}

func (w *world) follow(l *Loaders) (stop func()) {
	ctx, cancel := context.WithCancel(w.Context())
	var running sync.WaitGroup
	running.Go(func() { l.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	w.Cleanup(stop)
	return stop
}

// replay runs an instance until nothing is left to try, and returns its first error.
func (w *world) replay(l *Loaders) error {
	ctx, stop := context.WithCancelCause(w.Context())
	defer stop(nil)
	l.env.Policy = role.Replay{Stop: stop}
	l.Run(ctx)
	return context.Cause(ctx)
}

// succeed is a job that leaves one file, named for its revision.
func (w *world) succeed(_ context.Context, job launcher.Job, _ launcher.Watch) (launcher.Result, error) {
	if job.Dir == "" {
		return launcher.Result{}, nil
	}
	return launcher.Result{}, store.WriteFile(w.Store, path.Join(job.Dir, fmt.Sprint("r", job.Manifest.Revision)), nil)
}

// held is succeed, once for each value sent.
func (w *world) held() (Launch, chan<- struct{}) {
	release := make(chan struct{})
	return func(ctx context.Context, job launcher.Job, watch launcher.Watch) (launcher.Result, error) {
		select {
		case <-ctx.Done():
			return launcher.Result{}, ctx.Err()
		case <-release:
			return w.succeed(ctx, job, watch)
		}
	}, release
}

func (w *world) receiptOf(loader string, h hour.Hour) *wire.Receipt {
	return must(catalog.Catalog{Store: w.Store, Names: w.Names}.Receipt(loader, h))
}

func (w *world) await(h hour.Hour, revision int, state wire.LoadState) *wire.Receipt {
	w.Helper()
	var r *wire.Receipt
	testenv.Eventually(w.T, fmt.Sprintf("revision %d of %s to be %s", revision, h, state), func() bool {
		r = w.receiptOf("refine", h)
		return r != nil && r.Revision == revision && r.State == state
	})
	return r
}

func (w *world) list(dir string) []string {
	var names []string
	for _, entry := range must(store.ListOrNone(w.Store, dir)) {
		names = append(names, entry.Name())
	}
	return names
}

func (w *world) wantOutput(h hour.Hour, want ...string) {
	w.Helper()
	if got := w.list(w.Names.InTable(layout.RefinedTable, h)); !slices.Equal(got, want) {
		w.Errorf("%s holds %q, want %q", h, got, want)
	}
}

func (w *world) loadEvents() []event.Event {
	var events []event.Event
	check(w.Kafka.Events(w.Context(), w.Names.EventsTopic(), func(_ int64, value []byte) error {
		var e event.Event
		err := json.Unmarshal(value, &e)
		if e.Data.Loader != "" {
			events = append(events, e)
		}
		return err
	}))
	return events
}

// wantEvents takes the ids' ends, after the day.
func (w *world) wantEvents(want ...string) {
	w.Helper()
	var got []string
	testenv.Eventually(w.T, "the events", func() bool {
		got = nil
		for _, e := range w.loadEvents() {
			got = append(got, e.ID[len("text/2026-03-01"):])
		}
		return len(got) >= len(want)
	})
	if !slices.Equal(got, want) {
		w.Errorf("got events %q, want %q", got, want)
	}
}

func (w *world) gauge(l *Loaders, name string) float64 {
	for _, family := range must(l.env.Metrics.(prometheus.Gatherer).Gather()) {
		if family.GetName() == name {
			return family.Metric[0].GetGauge().GetValue()
		}
	}
	return -1
}

func (w *world) awaitGauge(l *Loaders, name string, want float64) {
	w.Helper()
	testenv.Eventually(w.T, fmt.Sprint(name, " to be ", want), func() bool { return w.gauge(l, name) == want })
}
