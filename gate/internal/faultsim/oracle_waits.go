package main

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// waits is what the oracle needs to tell how long an hour may stay open.
type waits struct {
	// calmSince is when an instance or a worker last started, something was unread or unreachable, or
	// every partition was behind.
	calmSince int64
	// caughtUpAt is when the gate last finished a turn at the end of the commits topic.
	caughtUpAt                int64
	lastArrival, lastPunctual int64
	// passedAt is the arrival of an hour's first punctual record past the longest grace.
	passedAt map[hour.Hour]int64
}

const longestGrace = 5 * minute

func (o *oracle) appended(r *record) {
	if _, listed := o.listedFrom[r.partition.Topic]; !listed {
		return
	}
	if o.lastArrival = r.appendedAt; !r.punctual() {
		return
	}
	o.lastPunctual = r.appendedAt
	if o.passedAt == nil {
		o.passedAt = map[hour.Hour]int64{}
	}
	for h := hour.OfUnix(r.made-longestGrace) - 1; h >= hour.OfUnix(o.fleet.life.from) && o.passedAt[h] == 0; h-- {
		o.passedAt[h] = r.appendedAt
	}
}

func (o *oracle) turned(p *process) {
	if o.lastFailure = ""; p == o.gateOwner && p.reader.next == p.reader.end {
		o.caughtUpAt = o.second()
		o.checkStatusCount()
	}
}

// calm reports whether everything that has reached Kafka has been read, by the consumers and by the gate.
func (o *oracle) calm() bool {
	for _, part := range o.kafka.partitions {
		if o.second() < part.downUntil {
			return false
		}
		if _, listed := o.listedFrom[part.Topic]; !listed {
			continue
		}
		owner := o.owners[part]
		if !owner.running() || owner.workers[part] == nil || owner.workers[part].next < part.log.end() {
			return false
		}
	}
	everyPartitionIsBehind := o.lastArrival == o.second() && o.lastPunctual < o.second()-3*minute
	return o.caughtUpAt == o.second() && !everyPartitionIsBehind
}

// ticked checks that the oldest open hour has not waited too long.
func (o *oracle) ticked() {
	if o.forgetUnlisted(); !o.calm() {
		o.calmSince = o.second()
		return
	}
	h, l := o.oldestOpen(), o.lenient
	for o.forgets() && len(o.hour(h).segments) == 0 && o.passedAt[h+1] != 0 {
		h++ // At most reopen_window of empty hours is announced.
	}
	from := o.passedAt[h]
	if from == 0 {
		from = max(o.lastArrival, h.End())
	}
	// The slack is for a partition to count as quiet, for its commit, and for the coarse ticks.
	allowed := l.maxWait + 2*l.idleAfter + 5*seconds(o.pace.tick)
	if waited := o.second() - max(from, o.calmSince); waited > allowed && (len(o.hour(h).segments) > 0 || o.lastReady != 0 && !o.forgets()) {
		fail("guarantee 13", "%s has been open for %d minutes with everything read and nothing more to wait for. %s", h, waited/minute, o.excuse())
	}
}

func (o *oracle) status() (s wire.Status) {
	data, _ := o.root.Bytes(o.names.Status())
	_ = json.Unmarshal(data, &s) // The operator may have damaged it.
	return s
}

// excuse is what the gate says that it waits for.
func (o *oracle) excuse() string {
	s := o.status()
	said := slices.Clone(s.Problems)
	if len(s.Open) > 0 {
		said = append(append(said, s.Open[0].Hour.String()), s.Open[0].WaitsFor...)
	}
	return "The status says: " + strings.Join(said, "; ")
}
