package sinks

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"hash/crc32"
	"log/slog"
	"os"
	"path"
	"strings"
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
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "launch" {
		check(Launch(context.Background()))
		return
	}
	m.Run()
}

var noon = hour.Of(time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC))

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func newEnv(t *testing.T) role.Env {
	source := config.DefaultSource("text", "requests")
	names := layout.For("hourgate", &source)
	broker := must(kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, names.CommitsTopic(), names.EventsTopic())))
	t.Cleanup(broker.Close)
	cfg := config.Default()
	cfg.Kafka.Brokers = broker.ListenAddrs()
	cfg.Loaders = []config.Loader{config.DefaultLoader("refine", config.Refine)}
	cluster := must(kafka.Connect(t.Context(), cfg.Kafka))
	t.Cleanup(cluster.Close)
	return role.Env{
		Config: cfg, Source: &source, Names: names, Store: must(backend.Open(t.TempDir())), Kafka: cluster,
		Supervisor: role.Supervisor{Policy: role.Live{}, Log: slog.New(slog.NewTextHandler(t.Output(), nil)), Health: &role.Health{}},
		Metrics:    prometheus.NewRegistry(),
	}
}

// land publishes a good hour of three records, of which one is a duplicate.
func land(t *testing.T, env role.Env, h hour.Hour) *wire.Manifest {
	var data bytes.Buffer
	segment := gzip.NewWriter(&data)
	for _, sequence := range []int{1, 2, 2} {
		fmt.Fprintf(segment, `{"hostname":"cp1","sequence":%d,"dt":"%s:10:00Z"}`+"\n", sequence, h)
	}
	check(segment.Close())
	file := wire.File{
		Name: path.Join(env.Names.Raw(h), "0.json.gz"), Records: 3, Bytes: int64(data.Len()),
		Checksum: fmt.Sprintf("crc32c:%08x", crc32.Checksum(data.Bytes(), crc32.MakeTable(crc32.Castagnoli))),
	}
	m := &wire.Manifest{Source: "text", Hour: h, Revision: 1, Files: []wire.File{file}, Stats: event.Stats{Verdict: event.Good}}
	gate := must(fence.Claim(env.Store, env.Names.Fences(role.Gate)))
	check(gate.Write(file.Name, data.Bytes()))
	check(gate.Write(env.Names.Manifest(h, 1), wire.Marshal(m)))
	check(env.Kafka.Send(t.Context(), &kgo.Record{Topic: env.Names.EventsTopic(), Value: wire.Marshal(m.Event(event.PartitionGood, time.Now()))}))
	return m
}

func receipt(env role.Env, h hour.Hour) *wire.Receipt {
	return must(catalog.Catalog{Store: env.Store, Names: env.Names}.Receipt("refine", h))
}

func wantRefined(t *testing.T, env role.Env, m *wire.Manifest) {
	t.Helper()
	testenv.Eventually(t, "the load", func() bool { return receipt(env, m.Hour).Loaded(m) })
	if counts := receipt(env, m.Hour).Last().Counts; counts["rows"] != 2 || counts["duplicates"] != 1 {
		t.Errorf("got %v", counts)
	}
	files := must(env.Store.List(env.Names.InTable(layout.RefinedTable, m.Hour)))
	if len(files) < 2 || files[0].Name() != "_SUCCESS" || path.Ext(files[1].Name()) != ".parquet" {
		t.Errorf("got %v", files)
	}
}

func TestEitherOfTwoInstancesRefines(t *testing.T) {
	env := newEnv(t)
	start := func() (stop func()) {
		own := env
		own.Metrics = prometheus.NewRegistry()
		ctx, cancel := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { check(Run(ctx, &own)) })
		return func() { cancel(); running.Wait() }
	}
	stopFirst := start()
	wantRefined(t, env, land(t, env, noon))
	defer start()()
	wantRefined(t, env, land(t, env, noon+1))
	stopFirst()
	wantRefined(t, env, land(t, env, noon+2))
}

func TestWholeInputReturnsWhenNothingIsLeft(t *testing.T) {
	env := newEnv(t)
	env.Policy, env.Config.Loaders[0].Retries = role.Replay{Stop: check}, 1
	sound, broken := land(t, env, noon), land(t, env, noon+1)
	check(env.Store.RemoveAll(broken.Files[0].Name))
	check(Run(t.Context(), &env))
	wantRefined(t, env, sound)
	if r := receipt(env, noon+1); !r.GaveUp(broken) || r.Failures != 2 || !strings.Contains(r.Last().Error, "0.json.gz") {
		t.Errorf("got %+v", r)
	}
}
