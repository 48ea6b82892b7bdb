package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hourgate/hourgate/internal/hour"
)

// fleet is every record of a seed. All are drawn before the deployment starts.
type fleet struct {
	dice
	trace *trace
	// Records are made throughout life. Faults begin and end within trouble.
	life, trouble period
	pods          bool
	// brokerTime says that Kafka's timestamps are the brokers', and not the producers'.
	brokerTime bool

	runs     []*run
	records  []*record // In order of arrival, once the draw is over.
	byHour   map[hour.Hour][]*record
	arrived  int // How many of records have been dealt with.
	stop     period
	restarts bool // The hosts come back from the stop with new processes.
	thin     period
	mirrored struct {
		partition *partition
		from      int64
	}
	// harmed has the hours that may rightly be bad. Those in delayed must turn good once their records arrive.
	harmed, delayed map[hour.Hour]bool
}

func drawFleet(d dice, t *trace, k *cluster, life, trouble period) *fleet {
	f := &fleet{
		dice: d, trace: t, life: life, trouble: trouble, brokerTime: d.percent(50),
		byHour: map[hour.Hour][]*record{}, harmed: map[hour.Hour]bool{}, delayed: map[hour.Hour]bool{},
	}
	f.pods = d.percent(20)
	f.drawSilences()
	f.drawHosts(k.topic(mainTopic), pick(d, 1, 1, 2, 2, 3, 4, 6), d.between(300, 600))
	f.drawHosts(k.topic(otherTopic), pick(d, 1, 2), d.between(60, 200))
	f.drawFaults(k)
	slices.SortStableFunc(f.records, func(a, b *record) int { return cmp.Compare(a.arrives, b.arrives) })
	for _, r := range f.records {
		f.byHour[r.belongs] = append(f.byHour[r.belongs], r)
	}
	return f
}

// drawSilences picks the times at which fewer records are made. The numbers go on unbroken.
func (f *fleet) drawSilences() {
	if f.percent(15) {
		f.stop, f.restarts = f.window(2*minute, 100*minute), f.percent(50)
		f.trace.setting("every host stops %s; they restart: %t", f.stop, f.restarts)
		for h := hour.OfUnix(f.stop.from); h <= hour.OfUnix(f.stop.to); h++ {
			f.delayed[h] = true
			f.harmed[h] = f.restarts || f.pods || f.stop.to-f.stop.from > 50*minute || f.stop.from < f.life.from+hours
		}
	}
	if backlog := f.trouble.to - f.life.from - liveTrouble; backlog > 3*hours && f.percent(50) {
		f.thin = period{f.life.from, f.life.from + backlog - hours}
		f.trace.setting("the traffic is a sixth of the usual %s", f.thin)
	}
}

func (f *fleet) drawHosts(partitions []*partition, hosts int, perHour int64) {
	if len(partitions) == 0 {
		return
	}
	spread, every := f.percent(40), hours*int64(hosts)/perHour
	f.trace.setting("topic %s: %d partitions, %d hosts with a record every %d s; pods: %t; each host writes to every partition: %t",
		partitions[0].Topic, len(partitions), hosts, every, f.pods, spread)
	for host := range hosts {
		var current *run
		var ends int64
		for made, i := f.life.from+f.Int64N(every), 0; made < f.life.to; made, i = made+every, i+1 {
			if f.stop.has(made) && f.restarts {
				ends = made
			}
			if f.stop.has(made) || f.thin.has(made) && i%6 != 0 {
				continue
			}
			if made >= ends {
				if f.stop.has(made - every) { // No numbers span the stop, so nothing shows that it lost no record.
					f.harmed[hour.OfUnix(f.stop.from)], f.harmed[hour.OfUnix(f.stop.to)] = true, true
				}
				current, ends = f.startRun(fmt.Sprintf("%s-%d", partitions[0].Topic, host), made)
			}
			r := &record{run: current, number: int64(len(current.records)), made: made, dated: made, belongs: hour.OfUnix(made)}
			r.arrives, r.partition = made+f.between(0, jitter), partitions[host%len(partitions)]
			if spread {
				r.partition = pick(f.dice, partitions...)
			}
			current.records, f.records = append(current.records, r), append(f.records, r)
		}
	}
}

// startRun returns a new process of a host, or a new pod, and when it ends.
func (f *fleet) startRun(host string, now int64) (started *run, ends int64) {
	started = &run{host: host, process: 100 + len(f.runs)}
	f.runs = append(f.runs, started)
	if f.pods {
		started.host = fmt.Sprintf("%s-pod%d", host, len(f.runs))
		return started, now + f.between(10*minute, 50*minute)
	}
	return started, now + f.between(hours, 30*hours)
}

// window draws a time for a fault.
func (f *fleet) window(shortest, longest int64) period {
	from := f.between(f.trouble.from, f.trouble.to-shortest)
	return period{from, min(from+f.between(shortest, longest), f.trouble.to)}
}

// deliver appends to Kafka the records that have arrived.
func (f *fleet) deliver(now int64, appended func(*record)) {
	for ; f.arrived < len(f.records) && f.records[f.arrived].arrives <= now; f.arrived++ {
		if r := f.records[f.arrived]; !r.lost {
			r.appendedAt, r.partition.log.records = now, append(r.partition.log.records, r)
			appended(r)
		}
	}
}

// timestamp is the one that Kafka gives a record.
func (f *fleet) timestamp(r *record) int64 {
	if f.brokerTime {
		return r.arrives
	}
	return r.dated
}
