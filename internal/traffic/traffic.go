// Package traffic simulates a fleet of web caches that log requests, with chosen faults. The same Plan
// always gives the same bytes.
package traffic

import (
	"container/heap"
	"errors"
	"fmt"
	"iter"
	"math"
	"time"
)

// The limits of a Plan.
const (
	MaxHosts    = 100_000
	MaxRate     = 1e8
	MaxDuration = 366 * 24 * time.Hour
)

// Plan describes the traffic. Requests are evenly spaced in time, and the hosts take them in turn.
type Plan struct {
	Seed        uint64
	Start       time.Time
	Duration    time.Duration
	Hosts       int
	Rate        float64 // Records a second, for the whole fleet.
	NoProcessID bool    // Write as varnishkafka does, with no server_pid, and not as haproxykafka.
	Faults      []Fault
}

// Requests is how many records the plan gives when it has no faults.
func (p Plan) Requests() int64 {
	// The allowance keeps a rate such as 1/60 from gaining a record by rounding.
	return int64(math.Ceil(p.Duration.Seconds()*p.Rate - 1e-6))
}

func (p Plan) validate() error {
	switch {
	case p.Start.IsZero():
		return errors.New("traffic needs a start time")
	case p.Duration <= 0 || p.Duration > MaxDuration:
		return fmt.Errorf("duration %s: must be above 0 and at most 366 days", p.Duration)
	case p.Hosts < 1 || p.Hosts > MaxHosts:
		return fmt.Errorf("%d hosts: must be from 1 to %d", p.Hosts, MaxHosts)
	case !(p.Rate > 0 && p.Rate <= MaxRate):
		return fmt.Errorf("rate %v: must be above 0 and at most %.0f records a second", p.Rate, MaxRate)
	}
	for _, f := range p.Faults {
		if err := f.validate(p); err != nil {
			return fmt.Errorf("fault %s: %w", f.Kind, err)
		}
	}
	return nil
}

// Record is one delivered message, and the truth about it.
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

// Account is the truth about the requests made in one hour, whenever they were delivered.
type Account struct {
	Hour time.Time // Its start, in UTC.

	Made       int64 // Requests that took a number.
	Lost       int64 // Of those, the ones that are never delivered.
	Duplicated int64 // The ones that are delivered twice.
	Restarts   int64

	// These count requests that were not lost, each once.
	Malformed, NoTime, BadRequests, Delayed int64
}

// Delivered is how many records the hour's requests gave.
func (a Account) Delivered() int64 { return a.Made - a.Lost + a.Duplicated }

// Generator plays a Plan once. It is not safe for concurrent use.
type Generator struct {
	plan     Plan
	hosts    []host
	accounts []Account
	next     int64 // The index of the next request to make.
	requests int64
	held     deliveries // Delayed records wait unwritten, so a long stall costs little memory.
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
	if d.Malformed { // Nobody can read its other faults.
		d.NoTime, d.BadRequest = false, false
	}
	account.enter(&d, lost)
	return d, !lost
}

func (a *Account) enter(d *delivery, lost bool) {
	a.Made++
	if lost {
		a.Lost++
		return
	}
	a.Duplicated += oneIf(d.twice)
	a.Malformed += oneIf(d.Malformed)
	a.NoTime += oneIf(d.NoTime)
	a.BadRequests += oneIf(d.BadRequest)
	a.Delayed += oneIf(d.Delivered.After(d.Time))
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b.UTC()
	}
	return a
}

// delivery is a record before it is written.
type delivery struct {
	Record
	index int64 // The request's place in the plan, which seeds its content.
	twice bool
}

// deliveries is a heap with the first to be delivered on top.
type deliveries []delivery

func (h deliveries) Len() int      { return len(h) }
func (h deliveries) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *deliveries) Push(d any)   { *h = append(*h, d.(delivery)) }

func (h deliveries) Less(i, j int) bool {
	if order := h[i].Delivered.Compare(h[j].Delivered); order != 0 {
		return order < 0
	}
	return h[i].index < h[j].index
}

// Pop returns nothing, which spares an allocation: the caller has already read the top.
func (h *deliveries) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}
