package main

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/driver"
	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// instance is a machine with a configuration file. A supervisor starts its process again when it dies.
type instance struct {
	name     string
	settings settings
	process  *process
	// downUntil delays the next start.
	downUntil int64
}

func (w *world) deploy(d dice) {
	first := drawSettings(d, len(w.kafka.topic(otherTopic)) > 0)
	w.trace.setting("%s", first.summary())
	w.names = layout.For(deploymentName, &first.parse().Sources[0])
	for i := range pick(d, 2, 3) {
		w.instances = append(w.instances, &instance{name: fmt.Sprintf("instance %c", 'A'+i), settings: first})
	}
}

func (w *world) keepRunning(in *instance) {
	if in.process != nil && in.process.dead {
		in.process, in.downUntil = nil, max(in.downUntil, w.second()+pick[int64](w.faults, 0, 0, 2, 20)*minute)
	}
	if in.process != nil || w.second() < min(in.downUntil, w.fleet.trouble.to) {
		return
	}
	p := &process{world: w, name: in.name, settings: in.settings, workers: map[*partition]*worker{}}
	in.process = p
	if err := p.prepare(p.storage()); err != nil {
		if !interrupted(err) {
			fail("guarantee 12", "%s is refused a configuration that should work: %v", in.name, err)
		}
		p.dead = true
		return
	}
	p.ready = true
	w.oracle.started(p)
}

// shutDown is SIGTERM: the workers commit what they hold.
func (p *process) shutDown() {
	for _, part := range p.kafka.partitions {
		if w := p.workers[part]; w != nil && p.running() {
			_ = w.commit() // If it fails, the next owner reads the offsets again.
		}
	}
	p.dead = true
}

func (p *process) storage() store.Store { return storage{Store: p.root, process: p} }

// rebalance gives the gate and each partition an owner, as Kafka's groups do.
func (w *world) rebalance() {
	running := w.running()
	if !w.gateOwner.running() && len(running) > 0 {
		w.gateOwner = pick(w.faults, running...)
		w.log("%s owns the gate", w.gateOwner.name)
	}
	for _, part := range w.kafka.partitions {
		if w.owners[part].running() || w.second() < part.unownedUntil {
			continue
		}
		willing := slices.DeleteFunc(slices.Clone(running), func(p *process) bool { return !p.settings.lists(part.Topic) })
		if len(willing) > 0 {
			w.owners[part] = pick(w.faults, willing...)
		}
	}
}

func (p *process) listTopics() {
	_ = p.call("list", "topics", func() error { // It is sent again at the next tick.
		p.oracle.listed(p, p.kafka.send(&wire.Message{Listing: &wire.Listing{Topics: p.source.Topics, Every: p.pace.tick}}))
		return nil
	})
}

// consume gives each worker a step. A worker that has lost its partition gets one more, since a real one would
// not know at once.
func (p *process) consume() {
	for _, part := range p.kafka.partitions {
		w, err := p.workers[part], error(nil)
		if w == nil && p.owners[part] == p {
			w, err = p.startWorker(part)
		}
		if w != nil && err == nil {
			err = w.step()
		}
		if p.workers[part] = w; err != nil || p.owners[part] != p {
			delete(p.workers, part)
		}
	}
}

// judge gives the gate a turn. A deposed owner takes one more, and may even open the gate again.
func (p *process) judge() {
	deposed := p.gateOwner != p
	if deposed && p.gate == nil {
		return
	}
	p.takeTurn()
	if deposed && p.gate == nil && p.running() && p.faults.percent(30) {
		p.log("%s opens the gate again before it learns that it is not the owner", p.name)
		p.takeTurn()
	}
	if deposed {
		p.closeGate()
	}
}

func (p *process) takeTurn() {
	var err error
	if p.gate == nil {
		p.turn = p.moment()
		p.gate, err = driver.Open(context.Background(), p.gateOptions())
	}
	if err == nil {
		p.turn = p.moment()
		err = p.gate.Turn(context.Background())
	}
	for err == nil && len(p.background) > 0 && p.faults.percent(80) {
		work := p.background[0]
		p.background = p.background[1:]
		work()
	}
	if err == nil {
		p.oracle.turned(p)
		return
	}
	p.oracle.failed(p, err)
	p.closeGate()
}

func (p *process) closeGate() {
	if p.gate != nil {
		p.gate.Close()
	}
	p.gate, p.reader, p.background = nil, nil, nil
}

func (p *process) gateOptions() driver.Options {
	return driver.Options{
		Settings: machine.Settings{Source: p.source, Origin: p.origin, Policy: machine.Live{}},
		Catalog:  catalog.Catalog{Store: p.storage(), Names: p.names}, Kafka: brokers{p}, Log: slog.New(slog.DiscardHandler), Observer: p.oracle.metrics,
		Now: func() time.Time { return p.now }, Tick: time.Millisecond, StatusEvery: min(5*time.Second, p.source.Readiness.IdleAfter/4),
		Go: func(work func()) { p.background = append(p.background, work) },
		OwnChecks: func(_ context.Context, m *wire.Manifest) []event.Check {
			if !p.settings.ownCheck {
				return nil
			}
			if failsOwnCheck(m.Hour) {
				return []event.Check{{Name: ownCheckName, Status: event.Fail, Value: 1, Message: "1 line"}}
			}
			return []event.Check{{Name: ownCheckName, Status: event.Pass, Message: "no lines"}}
		},
	}
}
