package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// action is something that the operator, or bad luck, does at a second.
type action struct {
	at int64
	do func()
}

func (w *world) schedule(at int64, do func()) {
	if at < w.fleet.trouble.to {
		w.agenda = append(w.agenda, action{at, do})
		slices.SortStableFunc(w.agenda, func(a, b action) int { return cmp.Compare(a.at, b.at) })
	}
}

// drawAgenda gives each seed only some kinds of trouble, so that the others do not hide what those do.
func (w *world) drawAgenda(d dice, in period) {
	for _, kind := range []struct {
		percentOfSeeds int
		most           int64
		do             func()
	}{
		{55, 10, func() { w.setTrap(crash) }},
		{30, 6, func() { w.setTrap(timeOut) }},
		{40, 4, func() { w.setTrap(pause) }},
		{55, 6, w.editConfiguration},
		{15, 2, w.refusedEdit},
		{10, 1, w.secondDeployment},
		{50, 8, w.sendCommand},
		{45, 4, w.damageSomething},
		{20, 3, func() { w.setTrap(func(*process, string) error { w.damageSomething(); return nil }) }},
		{10, 2, w.strayMessage},
		{15, 1, w.outage},
		{5, 1, w.remakeTopic},
		{10, 2, w.loseLeader},
		{30, 1, w.addTopicAsAnHourCloses},
	} {
		if !d.percent(kind.percentOfSeeds) {
			continue
		}
		for range d.between(1, kind.most) {
			at := d.between(in.from+2*minute, in.to)
			if d.percent(30) { // Most can go wrong as an hour closes.
				at = hour.OfUnix(at).End() + d.between(-5*minute, 3*minute)
			}
			w.schedule(max(at, in.from+2*minute), kind.do)
		}
	}
}

// setTrap schedules a fault for a later call. It picks either any call, or one that publishes an hour, since
// those are too rare to be hit by chance.
func (w *world) setTrap(strike func(*process, string) error) {
	w.traps = append(w.traps, &trap{
		trigger: pick(w.faults, "", "", "staging", "checkpoint", "manifests", rawRoot, rawRoot, rawRoot, "events"),
		calls:   w.faults.IntN(pick(w.faults, 2, 15, 70)), after: w.faults.percent(50), strike: strike,
	})
}

// editConfiguration changes one key on some instances, one after another.
func (w *world) editConfiguration() {
	what, apply := drawEdit(w.faults, len(w.kafka.topic(otherTopic)) > 0)
	everywhere, at := w.faults.percent(60), w.second()
	for n, i := range w.faults.Perm(len(w.instances)) {
		if in := w.instances[i]; n == 0 || everywhere || w.faults.percent(30) {
			w.schedule(at, func() {
				w.log("%s restarts with %s", in.name, what)
				apply(&in.settings)
				w.stop(in, 0)
			})
			at += pick[int64](w.faults, 0, 1, 5, 20) * minute
		}
	}
}

// addTopicAsAnHourCloses begins a rolling restart with an instance that does not own the gate. The group
// takes a few minutes to hand out the new partitions.
func (w *world) addTopicAsAnHourCloses() {
	w.schedule(hour.OfUnix(w.second()).End()-2*minute, func() {
		in, added := pick(w.faults, w.instances...), w.kafka.topic(otherTopic)
		if len(added) == 0 || in.process == w.gateOwner || in.settings.lists(otherTopic) {
			return
		}
		for _, p := range added {
			p.unownedUntil = w.second() + w.faults.between(0, 8*minute)
		}
		w.log("%s restarts with topic %s added", in.name, otherTopic)
		in.settings.topics = []string{mainTopic, otherTopic}
		w.stop(in, 0)
	})
}

func (w *world) stop(in *instance, downFor int64) {
	if p := in.process; p != nil {
		in.process, in.downUntil = nil, w.second()+downFor
		p.shutDown()
	}
}

// outage stops every instance. It leaves a backlog, of which retention may delete a part.
func (w *world) outage() {
	downFor := w.faults.between(10*minute, 150*minute)
	w.log("every instance stops for %d minutes", downFor/minute)
	for _, in := range w.instances {
		w.stop(in, downFor)
	}
	if p := pick(w.faults, w.kafka.partitions...); w.faults.percent(50) {
		w.schedule(w.second()+w.faults.between(minute, downFor), func() {
			w.log("retention deletes the offsets of %s before %d", p.Label(), p.log.end())
			w.oracle.deletedFromKafka(p.log.records[p.log.start:])
			p.log.start = p.log.end()
		})
	}
}

// loseLeader makes one partition unreachable, while its producers go on.
func (w *world) loseLeader() {
	p := pick(w.faults, w.kafka.partitions...)
	p.downUntil = min(w.second()+w.faults.between(2*minute, 100*minute), w.fleet.trouble.to)
	w.log("%s cannot be reached until %s", p.Label(), clock(p.downUntil))
}

// remakeTopic makes the offsets start again.
func (w *world) remakeTopic() {
	w.log("topic %s is deleted and made again", mainTopic)
	for _, p := range w.kafka.topic(mainTopic) {
		w.oracle.deletedFromKafka(p.log.records[p.log.start:])
		p.log = &dataLog{topicID: p.log.topicID + "+"}
	}
}

func (w *world) sendCommand() {
	kind := pick(w.faults, wire.Accept, wire.Accept, wire.Reject, wire.Recheck, wire.Recheck, wire.Recheck, wire.Retire, wire.Close)
	h := hour.OfUnix(w.faults.between(w.fleet.life.from, w.second()))
	if kind == wire.Close && w.faults.percent(80) {
		h = w.oracle.oldestOpen()
	}
	w.command(kind, h)
}

func (w *world) command(kind wire.CauseKind, h hour.Hour) {
	w.commands++
	id := fmt.Sprint("command-", w.commands)
	c, about := &wire.Command{ID: id, Cause: wire.Cause{Kind: kind, By: "operator", Reason: id}, Hour: h}, h.String()
	if kind == wire.Retire {
		c.Hour, c.Host = 0, pick(w.faults, w.fleet.runs...).host
		about = c.Host
	}
	w.log("the operator sends %s %s", kind, about)
	w.oracle.commanded(*c)
	w.kafka.send(&wire.Message{Command: c})
}

func (w *world) strayMessage() {
	text := pick(w.faults, `{"version":2}`, `{"version":2,"user":"someone"}`, `{"ping":1}`, `{"version":1}`, `not JSON`, ``, `null`, `[1]`)
	w.log("somebody writes %q to the commits topic", text)
	w.kafka.sendRecord(&kgo.Record{Topic: "commits", Value: []byte(text)})
}

// endTrouble leaves every instance running with one configuration.
func (w *world) endTrouble() {
	w.agenda, w.traps = nil, nil
	final := pick(w.faults, w.instances...).settings
	w.log("the trouble ends, and every instance has %s", final.summary())
	for _, in := range w.instances {
		if fmt.Sprint(in.settings) != fmt.Sprint(final) {
			in.settings = final
			w.stop(in, 0)
		}
	}
}
