// Package traffic simulates a fleet of web caches that log requests, with chosen faults. The same Plan
// always gives the same bytes.
package traffic

import (
	"container/heap"
	"fmt"
	"iter"
	"time"
)

// Record is one delivered message, with the facts from which it was generated.
type Record struct {
	Value     []byte    // One line with no line end, valid until the next record.
	Delivered time.Time // Never earlier than the record before.

	Time     time.Time // When the request was made, whatever Value says.
	Host     string
	Process  int // In Value only if the plan has process ids.
	Sequence uint64

	Duplicate  bool // The same bytes as the record before.
	Malformed  bool // Value is cut short, so it is not JSON.
	NoTime     bool // dt is "-".
	BadRequest bool // http_method is <BADREQ>. It keeps its number.
}

// Generator plays a Plan once. It is not safe for concurrent use.
type Generator struct {
	plan     Plan
	hosts    []host
	accounts []Account
	next     int64 // The index of the next request to make.
	requests int64
	held     deliveries // Delayed records are encoded only on delivery, so a long stall costs little memory.
	last     Record
	again    bool // last is to be delivered once more.
	words    *vocabulary
}

type host struct {
	name     string
	process  int
	sequence uint64    // The next number.
	started  time.Time // When the process began, or zero for the first one.
}

// New checks a plan and returns its Generator.
func New(plan Plan) (*Generator, error) {
	if err := plan.validate(); err != nil {
		return nil, err
	}
	plan.Start = plan.Start.UTC()
	g := &Generator{plan: plan, requests: plan.Requests(), words: sharedVocabulary()}
	for number := 1; number <= plan.Hosts; number++ {
		r := newRandom(plan.Seed, forHost, int64(number))
		g.hosts = append(g.hosts, host{name: HostName(number), process: 1000 + r.below(3_000_000)})
	}
	for hour := plan.Start.Truncate(time.Hour); hour.Before(plan.Start.Add(plan.Duration)); hour = hour.Add(time.Hour) {
		g.accounts = append(g.accounts, Account{Hour: hour})
	}
	return g, nil
}

const domain = ".edge.example"

// HostName is the hostname of a host, counted from 1.
func HostName(number int) string { return fmt.Sprintf("cp%d%s", 1000+number, domain) }

// Accounts returns an Account for each hour of the plan, in order. They are final once the records have ended.
func (g *Generator) Accounts() []Account { return g.accounts }

// Records yields the remaining records in the order of delivery.
func (g *Generator) Records() iter.Seq[Record] {
	return func(yield func(Record) bool) {
		for {
			if record, ok := g.Next(); !ok || !yield(record) {
				return
			}
		}
	}
}

// Next returns the next record to be delivered, or false when there are no more.
func (g *Generator) Next() (Record, bool) {
	if g.again {
		g.again, g.last.Duplicate = false, true
		return g.last, true
	}
	d, ok := g.nextDelivery()
	if !ok {
		return Record{}, false
	}
	d.Value = g.write(g.last.Value[:0], &d)
	g.last, g.again = d.Record, d.twice
	return g.last, true
}

func (g *Generator) nextDelivery() (delivery, bool) {
	for g.next < g.requests {
		now := g.plan.Start.Add(time.Duration(float64(g.next) * float64(time.Second) / g.plan.Rate))
		if len(g.held) > 0 && !g.held[0].Delivered.After(now) {
			break
		}
		d, sent := g.request(g.next, now)
		g.next++
		if sent && d.Delivered.Equal(now) {
			return d, true
		}
		if sent {
			heap.Push(&g.held, d)
		}
	}
	if len(g.held) == 0 {
		return delivery{}, false
	}
	first := g.held[0]
	heap.Pop(&g.held)
	return first, true
}

// request makes one request, decides its fate and enters it in the hour's account.
func (g *Generator) request(index int64, now time.Time) (d delivery, sent bool) {
	hostIndex := int(index % int64(len(g.hosts)))
	h := &g.hosts[hostIndex]
	d = delivery{index: index, Record: Record{Time: now, Delivered: now, Host: h.name}}
	var lost, unmade bool
	started := h.started
	dice := newRandom(g.plan.Seed, forFaults, index)
	for i := range g.plan.Faults {
		f := &g.plan.Faults[i]
		if roll := dice.percent(); !f.covers(hostIndex+1, now) || takesPercent[f.Kind] && roll >= f.Percent {
			continue
		}
		switch f.Kind {
		case Loss:
			lost = true
		case Silence, Fall:
			unmade = true
		case Duplicates:
			d.twice = true
		case Malformed:
			d.Malformed = true
		case NoTime:
			d.NoTime = true
		case BadRequest:
			d.BadRequest = true
		case Stall:
			d.Delivered = later(d.Delivered, f.Until)
		case Late:
			d.Delivered = later(d.Delivered, now.Add(f.Delay))
		case Restart:
			started = later(started, f.From)
		}
	}
	if unmade {
		return d, false
	}

	account := &g.accounts[(now.Unix()-g.accounts[0].Hour.Unix())/3600]
	if started.After(h.started) {
		h.started, h.sequence = started, 0
		h.process += 1 + dice.below(5000)
		account.Restarts++
	}
	d.Process, d.Sequence = h.process, h.sequence
	h.sequence++
	if d.Malformed { // A malformed record cannot be parsed, so its other faults do not count.
		d.NoTime, d.BadRequest = false, false
	}
	account.enter(&d, lost)
	return d, !lost
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b.UTC()
	}
	return a
}
