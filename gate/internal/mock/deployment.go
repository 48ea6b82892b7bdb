// Package mock is a deployment of one source in memory, on a virtual clock. The consumers' tallies
// and the gate's machine are the real ones; Kafka and storage are not. One goroutine uses it.
package mock

import (
	"time"

	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/stats"
)

// Options do not change while a Deployment runs.
type Options struct {
	Source     *config.Source
	Partitions int
	Start      time.Time
	// FirstOffset is where the partitions are first read. Above 0, earlier records are never seen.
	FirstOffset int64
	// Whole is a replay: append all the input, then Advance until Gate.Machine is Finished.
	Whole bool
	// Encode passes messages, checkpoints and books through their stored formats, which is slower.
	Encode bool
	// KeepFiles remembers what each segment holds, so that an hour can be rebuilt.
	KeepFiles bool
}

// Deployment is a topic, its consumers and a gate.
type Deployment struct {
	Now        time.Time
	Partitions []*Partition
	Gate       *Gate
	World      *World

	settings machine.Settings
}

// New returns a Deployment with empty logs.
func New(o Options) *Deployment {
	d := &Deployment{Now: o.Start, settings: machine.Settings{
		Source: o.Source, Names: layout.For("mock", o.Source), Origin: wire.Origin{Created: o.Start, Format: o.Source.Format()}, Whole: o.Whole,
	}}
	for range o.Partitions {
		p := d.addPartition(o.FirstOffset)
		d.settings.Origin.Start = append(d.settings.Origin.Start, wire.Cursor{Partition: p.Partition, Position: p.committed})
	}
	d.World = newWorld(d, o.Encode)
	if o.KeepFiles {
		d.World.files, d.World.gaps = map[string]*stats.Sets{}, map[hour.Hour]*wire.Gaps{}
	}
	d.Gate = &Gate{Machine: machine.New(d.settings, nil, d.World), deployment: d, encode: o.Encode}
	return d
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
