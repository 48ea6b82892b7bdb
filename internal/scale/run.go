package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/internal/catalog"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/layout"
	"github.com/hourgate/hourgate/internal/store"
	"github.com/hourgate/hourgate/internal/wire"
)

const settings = `name: %[1]s
kafka: {brokers: [%[2]s]}
storage: {root: %[3]q}
http: {listen: "127.0.0.1:0"}
sources:
  - {name: text, topics: [%[1]s], readiness: {idle_after: 5s, revise_after: 5s}}
`

// trial is one case, with a topic and a root of its own.
type trial struct {
	stream
	result
	topic, dir string
	catalog    catalog.Catalog
	holder     *kgo.Client // Its open transaction holds partition 0 back.
}

func newClient(topic string, options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append(options, kgo.SeedBrokers(strings.Split(*brokers, ",")...), kgo.DefaultProduceTopic(topic),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerBatchMaxBytes(128<<10), kgo.UnknownTopicRetries(50),
		kgo.MetadataMinAge(100*time.Millisecond))...)
}

func run(ctx context.Context, s stream) (_ result, err error) {
	ctx, cancel := context.WithTimeout(ctx, *timeout)
	defer cancel()
	t := &trial{stream: s, topic: "scale-" + strings.ToLower(rand.Text()[:8])}
	if t.dir, err = os.MkdirTemp("", "hourgate-scale"); err != nil {
		return t.result, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(t.dir)) }()
	t.catalog.Names = layout.For(t.topic, new(config.DefaultSource("text")))
	if t.catalog.Store, err = store.Open(t.root()); err != nil {
		return t.result, err
	}
	defer t.catalog.Store.Close()
	client, err := newClient(t.topic)
	if err != nil {
		return t.result, err
	}
	defer client.Close()
	admin := kadm.NewClient(client)
	if _, err := admin.CreateTopic(ctx, partitions, -1, nil, t.topic); err != nil {
		return t.result, fmt.Errorf("create topic %s: %w", t.topic, err)
	}
	defer func() {
		_, failed := admin.DeleteTopics(context.WithoutCancel(ctx), t.topic, t.catalog.Names.CommitsTopic(), t.catalog.Names.EventsTopic())
		err = errors.Join(err, failed)
	}()
	if s.holdBack {
		if t.holder, err = newClient(t.topic, kgo.TransactionalID(t.topic), kgo.TransactionTimeout(15*time.Minute)); err != nil {
			return t.result, err
		}
		defer t.holder.Close()
	}
	if err := t.fill(ctx, client); err != nil {
		return t.result, err
	}
	if err := t.measure(ctx); err != nil {
		return t.result, err
	}
	err = errors.Join(t.readFiles(), t.readVerdicts())
	return t.result, err
}

func (t *trial) root() string { return filepath.Join(t.dir, "root") }

func (t *trial) fill(ctx context.Context, client *kgo.Client) error {
	if t.holdBack {
		if err := t.holder.BeginTransaction(); err != nil {
			return err
		}
		if err := t.holder.ProduceSync(ctx, &kgo.Record{Value: []byte("to be aborted")}).FirstErr(); err != nil {
			return err
		}
	}
	outcome := kgo.AbortingFirstErrPromise(client)
	for partition, value := range t.messages() {
		t.sent.add(value)
		client.Produce(ctx, &kgo.Record{Value: value, Partition: partition}, outcome.Promise())
	}
	return errors.Join(client.Flush(ctx), outcome.Err())
}

// measure runs the daemon until every hour is judged.
func (t *trial) measure(ctx context.Context) error {
	file := filepath.Join(t.dir, "hourgate.yaml")
	if err := os.WriteFile(file, fmt.Appendf(nil, settings, t.topic, *brokers, t.root()), 0o600); err != nil {
		return err
	}
	var log strings.Builder
	daemon, started := exec.CommandContext(ctx, *binary, "run", "--config", file, "--roles", "consumer,gate"), time.Now()
	daemon.Stderr = &log
	if err := daemon.Start(); err != nil {
		return err
	}
	err := t.watch(ctx, daemon.Process.Pid)
	t.wall = time.Since(started)
	if err := errors.Join(err, daemon.Process.Signal(os.Interrupt), daemon.Wait()); err != nil {
		return fmt.Errorf("%w\nat a peak of %d MiB, the log ends:\n%s", err, t.peak>>20, log.String()[max(0, log.Len()-2000):])
	}
	t.cpu = daemon.ProcessState.UserTime() + daemon.ProcessState.SystemTime()
	return nil
}

func (t *trial) watch(ctx context.Context, pid int) error {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return err
	}
	for held := t.holdBack; ; {
		time.Sleep(250 * time.Millisecond)
		status, err := t.catalog.Status()
		if err != nil || ctx.Err() != nil {
			return errors.Join(err, fmt.Errorf("not finished: %.2000s", wire.Marshal(status)))
		}
		memory, err := process.NewStatus()
		if err != nil || memory.VmHWM == 0 {
			return errors.Join(err, errors.New("the daemon has ended"))
		}
		t.peak = memory.VmHWM
		switch {
		case status == nil:
		case held && committed(status) == partitions-1:
			if err := t.holder.EndTransaction(ctx, kgo.TryAbort); err != nil {
				return err
			}
			held = false
		case committed(status) == partitions && len(status.Revising) == 0 && len(status.Open) > 0 && status.Open[0].Hour >= first+hour.Hour(t.hours):
			return nil
		}
	}
}

// committed counts the partitions that are committed to their ends.
func committed(status *wire.Status) (n int) {
	for _, p := range status.Partitions {
		if p.Quiet && p.Committed >= p.End {
			n++
		}
	}
	return n
}
