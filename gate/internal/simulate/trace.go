package main

import (
	"cmp"
	"math"
	"math/rand/v2"
	"strconv"
	"time"
)

// Times are seconds from the origin. A trace's first hours are judged; the rest lets them settle.
const (
	judgedHours = 10
	traceLength = (judgedHours + 1) * 3600
	never       = math.MaxInt32
)

var origin = time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)

// world is what a seed draws: the hosts, the topic, and all that goes wrong.
type world struct {
	*rand.Rand
	hosts      []*host
	partitions int
	keyed      bool // Each host writes to one partition, not to any.
	ids        bool // Records carry process ids.
	outages    []outage
	// junkEvery is the seconds between messages in one more partition, which has no records; 0 is none.
	junkEvery float64
	// scrapeEvery is the seconds between scrapes of the hosts' request counters; 0 is no prometheus check.
	scrapeEvery int32
	// wakefulness is the share of the usual requests that come at some time; nil is all.
	wakefulness func(at float64) float64
}

type host struct {
	rate     float64
	skew     float64
	life     period   // Zero for one that is always there.
	restarts []period // While it is down, in order.
	troubled []period // While its records are lost or held back.
	faults   []func(r *record, at float64)
}

type period struct{ from, to float64 }

func (p period) holds(at float64) bool { return at >= p.from && at < p.to }

// outage stops a partition's consumer, which then reads at a multiple of the partition's rate.
type outage struct {
	period
	partition int
	speed     float64
}

// record is one request, and what became of it.
type record struct {
	sequence                 uint64
	misdated                 int64 // Seconds by which its text is wrong. It still belongs to the hour of dated.
	host, process, partition int32
	dated                    int32
	delivered, repeated      int32 // When it reaches Kafka, and does so again; or never.
	offset, read             int32 // Of the first copy.
}

func newWorld(seed uint64) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 0))}
	w.partitions, w.keyed, w.ids = 1+w.IntN(6), w.IntN(4) == 0, w.IntN(2) == 0
	hosts := int(w.spread(1, 21))
	rate := w.spread(0.05, min(2, 4/float64(hosts)))
	for range hosts {
		w.hosts = append(w.hosts, &host{rate: rate * w.between(0.5, 1.5)})
	}
	return w
}

func (w *world) between(least, most float64) float64 { return least + (most-least)*w.Float64() }

// spread draws from a log-uniform distribution, so each order of magnitude is equally likely.
func (w *world) spread(least, most float64) float64 { return least * math.Pow(most/least, w.Float64()) }

func (w *world) rate() (sum float64) {
	for _, h := range w.hosts {
		sum += h.rate
	}
	return sum
}

// records returns every request that the hosts serve, each host's in the order of their numbers.
func (w *world) records() []record {
	records := make([]record, 0, int(w.rate()*traceLength*1.05))
	for i, h := range w.hosts {
		sequence, process := w.Uint64N(1e9), 0
		for at := h.life.from; at < min(traceLength, cmp.Or(h.life.to, traceLength)); at += w.ExpFloat64() / h.rate {
			if w.wakefulness != nil && w.Float64() > w.wakefulness(at) {
				continue
			}
			if process < len(h.restarts) && at >= h.restarts[process].from {
				at, sequence, process = h.restarts[process].to, 0, process+1
			}
			partition := i % w.partitions
			if !w.keyed {
				partition = w.IntN(w.partitions)
			}
			records = append(records, record{
				sequence: sequence, host: int32(i), process: int32(process), partition: int32(partition),
				dated: int32(max(at+h.skew, 0)), delivered: int32(at) + 1, repeated: never, offset: never, read: never,
			})
			for _, fault := range h.faults {
				fault(&records[len(records)-1], at)
			}
			sequence++
		}
	}
	return records
}

func (w *world) appendJSON(b []byte, r *record) []byte {
	b = strconv.AppendInt(append(b, `{"hostname":"h`...), int64(r.host), 10)
	b = strconv.AppendUint(append(b, `","sequence":`...), r.sequence, 10)
	if w.ids {
		b = strconv.AppendInt(append(b, `,"server_pid":`...), int64(r.process)+1, 10)
	}
	return append(timeAt(r.dated).Add(time.Duration(r.misdated)*time.Second).AppendFormat(append(b, `,"dt":"`...), time.RFC3339), `"}`...)
}

func timeAt(second int32) time.Time { return origin.Add(time.Duration(second) * time.Second) }
