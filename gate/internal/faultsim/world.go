package main

import (
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/memstore"
)

const (
	// liveTrouble is how long things go wrong, from the deployment's start.
	liveTrouble = 4 * hours
	// recovery is how long the deployment then has to settle. It allows for revise_after's doubling.
	recovery = 7 * hours
)

// world is one seed: a fleet, Kafka, a storage root, some instances, their operator and the oracle.
type world struct {
	trace  *trace
	faults dice // For what is drawn as the run goes on.
	pace   pace

	began  time.Time
	now    time.Time
	ticked time.Time
	steps  int

	fleet  *fleet
	kafka  *cluster
	root   *memstore.Store
	names  layout.Source
	files  int // Makes segments' names differ.
	oracle *oracle

	instances []*instance
	// Kafka's groups have chosen these owners.
	gateOwner *process
	owners    map[*partition]*process

	agenda   []action // In order of time.
	traps    []*trap
	commands int
}

// pace says how coarse the clock is, and how fast a backlog is read.
type pace struct {
	tick time.Duration
	// In a tick a worker makes so many fetches of so many records, and the gate one of so many messages.
	fetches           int
	records, messages int64
}

// moment places something in the run. Steps order what happens within one tick.
type moment struct {
	second int64
	step   int
}

func (w *world) second() int64 { return w.now.Unix() }

func (w *world) moment() moment {
	w.steps++
	return moment{w.second(), w.steps}
}

func newWorld(seed uint64) *world {
	d := newDice(seed, 0)
	start := time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC).Unix() + d.Int64N(days)
	w := &world{
		trace: &trace{}, faults: newDice(seed, 1), now: time.Unix(start, 0).UTC(),
		kafka: &cluster{announced: -1, own: map[string][][]byte{}}, owners: map[*partition]*process{},
		pace: pace{tick: time.Minute, fetches: pick(d, 1, 8), records: pick[int64](d, 40, 150, 5000), messages: pick[int64](d, 60, 5000)},
	}
	w.began, w.ticked, w.root = w.now, w.now, memstore.New("/lake", func() time.Time { return w.now })
	for range pick(d, 1, 2, 2, 3) {
		w.kafka.addPartition(mainTopic)
	}
	for range pick(d, 0, 0, 1, 2) {
		w.kafka.addPartition(otherTopic)
	}
	first := start - pick(d, 0, 0, 0, d.between(hours, 6*hours))
	w.trace.setting("seed %d: records from %s; the deployment starts at %s; a tick has %d fetches of %d records, and %d messages for the gate",
		seed, clock(first), clock(start), w.pace.fetches, w.pace.records, w.pace.messages)
	trouble := period{first + 20*minute, start + liveTrouble}
	w.fleet = drawFleet(newDice(seed, 2), w.trace, w.kafka, period{first, trouble.to + recovery}, trouble)
	w.oracle = newOracle(w)
	w.deploy(newDice(seed, 3))
	w.drawAgenda(newDice(seed, 4), period{start, trouble.to})
	return w
}

// violation is a broken guarantee. It ends the run by a panic, since the oracle may find it deep in a call.
type violation struct{ rule, text string }

func (v *violation) Error() string { return v.rule + ": " + v.text }

// play returns nil if every guarantee held and the deployment settled.
func (w *world) play() (found *violation) {
	defer func() {
		if cause := recover(); cause != nil {
			if found, _ = cause.(*violation); found == nil {
				found = &violation{"panic", fmt.Sprintf("%v\n%s", cause, debug.Stack())}
			}
		}
	}()
	for w.second() < w.fleet.trouble.to {
		w.tick()
	}
	w.endTrouble()
	for wait := 30 * minute; ; wait = 10 * minute {
		for until := w.second() + wait; w.second() < until; {
			w.tick()
		}
		if found = w.oracle.unsettled(); found == nil || w.second() >= w.fleet.life.to-10*minute {
			return found
		}
	}
}

// tick moves the clock, and gives everybody a turn. A paused process calls it from within its call.
func (w *world) tick() {
	w.ticked = w.ticked.Add(w.pace.tick)
	w.now = w.ticked
	w.fleet.deliver(w.second(), w.oracle.appended)
	for len(w.agenda) > 0 && w.agenda[0].at <= w.second() {
		due := w.agenda[0]
		w.agenda = w.agenda[1:]
		due.do()
	}
	for _, in := range w.instances {
		w.keepRunning(in)
	}
	w.rebalance()
	for _, role := range []func(*process){(*process).listTopics, (*process).consume, (*process).judge} {
		for _, p := range w.running() {
			if p.running() {
				role(p)
			}
		}
	}
	w.oracle.ticked()
}

func (w *world) running() (processes []*process) {
	for _, in := range w.instances {
		processes = append(processes, in.process)
	}
	return slices.DeleteFunc(processes, func(p *process) bool { return !p.running() })
}
