// Package mock is a deployment of one source in memory, on a virtual clock. The consumers' tallies and the
// whole gate are the real ones. Kafka, storage and the consumers' loop are not. One goroutine uses it.
package mock

import (
	"time"

	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/memstore"
	"github.com/hourgate/hourgate/internal/wire"
)

// Options do not change while a Deployment runs.
type Options struct {
	Source     *config.Source
	Partitions int
	Start      time.Time
	// FirstOffset is where the partitions are first read. Above 0, earlier records are never seen.
	FirstOffset int64
	// Replay has the gate judge nothing until all the input is committed. Append all of it, then Advance.
	Replay bool
	// Crashes restarts the gate after every plan, and passes messages through their stored format.
	Crashes bool
}

// Deployment is a topic, its consumers, a gate and a storage root.
type Deployment struct {
	catalog.Catalog
	Now        time.Time
	Partitions []*Partition
	Gate       *Gate
	Kafka      *Kafka

	settings        machine.Settings
	replay, crashes bool
}

// New returns a Deployment with empty logs.
func New(o Options) (*Deployment, error) {
	d := &Deployment{
		Now: o.Start, replay: o.Replay, crashes: o.Crashes,
		settings: machine.Settings{Source: o.Source, Origin: wire.Origin{Created: o.Start, Format: o.Source.Format()}, Policy: machine.Live{}},
	}
	d.Catalog = catalog.Catalog{Store: memstore.New("/", func() time.Time { return d.Now }), Names: layout.For("mock", o.Source)}
	if d.settings.Origin.Follows = o.Source.Follow != nil; o.Replay {
		d.settings.Policy = machine.Replay{}
	}
	for range o.Partitions {
		p := d.addPartition(o.FirstOffset)
		d.settings.Origin.Start = append(d.settings.Origin.Start, wire.Cursor{Partition: p.Partition, Position: p.committed})
	}
	d.Kafka, d.Gate = &Kafka{deployment: d}, &Gate{deployment: d, checks: map[hour.Hour]ownCheck{}, paused: make(chan struct{})}
	if err := d.Store.MkdirAll(d.Names.Staging()); err != nil {
		return nil, err
	}
	return d, d.Gate.Restart()
}

// AddPartition grows the topic. The gate is not told.
func (d *Deployment) AddPartition() *Partition { return d.addPartition(0) }

func (d *Deployment) addPartition(offset int64) *Partition {
	p := &Partition{
		Partition:  wire.Partition{Topic: d.settings.Source.Topics[0], Number: int32(len(d.Partitions))},
		deployment: d, committed: wire.Position{Offset: offset}, imported: -1,
	}
	p.Restart()
	d.Partitions = append(d.Partitions, p)
	return p
}

// Advance moves the clock, gives each consumer one fetch, and lets the gate do all that is due.
func (d *Deployment) Advance(by time.Duration) error {
	d.Now = d.Now.Add(by)
	for _, p := range d.Partitions {
		p.step(d.Now)
	}
	return d.Gate.Step()
}
