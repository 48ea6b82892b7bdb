package main

import (
	"slices"
	"strings"

	"github.com/hourgate/hourgate/internal/hour"
)

// drawFaults gives a third of the fleets no fault, so that their hours must all be good.
func (f *fleet) drawFaults(k *cluster) {
	faults := []func(*cluster){
		f.fastClock, f.slowClock, f.resetClock, f.wildRecord, f.fleetAhead,
		f.junk, f.pings, f.unnumbered, f.loss, f.loss, f.lateDelivery, f.lateDelivery, f.repeats, f.mirror,
	}
	for range pick(f.dice, 0, 0, 1, 1, 2, 3) {
		pick(f.dice, faults...)(k)
	}
}

// someHost draws a host's name. It also stands for the pods that follow one another in its place.
func (f *fleet) someHost() string {
	name, _, _ := strings.Cut(pick(f.dice, f.runs...).host, "-pod")
	return name
}

// hostOrAll returns "", which is every host, one time in three.
func (f *fleet) hostOrAll() string { return pick(f.dice, f.someHost(), f.someHost(), "") }

// requests returns those that a host made in a period.
func (f *fleet) requests(host string, in period) (found []*record) {
	for _, r := range f.records {
		if r.run != nil && in.has(r.made) && strings.HasPrefix(r.run.host, host) {
			found = append(found, r)
		}
	}
	return found
}

func (f *fleet) redate(r *record, dated int64) {
	r.dated, r.run.misdated = dated, true
	f.harmed[r.belongs], f.harmed[hour.OfUnix(dated)], f.harmed[hour.OfUnix(r.arrives)] = true, true, true
}

func (f *fleet) shiftClock(by int64) {
	host, in := f.someHost(), f.window(10*minute, 3*hours)
	f.trace.setting("the clock of %s is off by %+d minutes %s", host, by/minute, in)
	for _, r := range f.requests(host, in) {
		f.redate(r, r.made+by)
	}
}

func (f *fleet) fastClock(*cluster) { f.shiftClock(pick(f.dice, 15*minute, 3*hours, 400*days)) }
func (f *fleet) slowClock(*cluster) { f.shiftClock(-pick(f.dice, 3*days, 3*days, 30*days)) }

func (f *fleet) resetClock(*cluster) {
	host, in := f.someHost(), f.window(10*minute, 3*hours)
	f.trace.setting("the clock of %s starts again from 1970 %s", host, in)
	for _, r := range f.requests(host, in) {
		f.redate(r, 1+r.made-in.from)
	}
}

func (f *fleet) wildRecord(*cluster) {
	if candidates := f.requests("", period{f.life.from, f.trouble.to}); len(candidates) > 0 {
		r := pick(f.dice, candidates...)
		f.redate(r, r.made+pick(f.dice, 3*hours, 3*hours, 20*days, -3*days, -400*days))
		f.trace.setting("%s is dated %s", r, hour.OfUnix(r.dated))
	}
}

// fleetAhead imitates a slow clock on hourgate's own machine: records seem to arrive before they are made.
func (f *fleet) fleetAhead(*cluster) {
	in := f.window(20*minute, 70*minute)
	f.trace.setting("every record is 15 minutes ahead of hourgate's clock %s", in)
	for _, r := range f.requests("", in) {
		r.arrives, r.early = max(in.from, r.arrives-15*minute), true
		f.redate(r, r.dated)
	}
}

// addMessage sends something that is no request.
func (f *fleet) addMessage(p *partition, at int64, text string) {
	f.records = append(f.records, &record{text: text, made: at, dated: at, arrives: at, belongs: hour.OfUnix(at), partition: p})
	f.harmed[hour.OfUnix(at)] = true
}

func (f *fleet) junk(*cluster) {
	in, share, cut := f.window(5*minute, 90*minute), pick(f.dice, 1, 6, 30), f.percent(50)
	f.trace.setting("%d%% of the messages are not JSON %s; they are records cut short: %t", share, in, cut)
	for _, r := range f.requests("", in) {
		if f.percent(share) {
			f.addMessage(r.partition, r.made, `{"dt":"20`)
			r.lost = r.lost || cut
		}
	}
}

// pings adds a partition that gets nothing else.
func (f *fleet) pings(k *cluster) {
	p, every, in := k.addPartition(mainTopic), pick[int64](f.dice, 30, 50, 10*minute), f.window(30*minute, 4*hours)
	if f.percent(50) {
		in.from = f.life.from
	}
	f.trace.setting("%s gets only a ping every %d s %s", p.Label(), every, in)
	for at := in.from; at < in.to; at += every {
		f.addMessage(p, at, ping)
	}
}

func (f *fleet) unnumbered(*cluster) {
	host, in := f.hostOrAll(), f.window(10*minute, 150*minute)
	f.trace.setting("the records of %s* have no numbers %s", host, in)
	for _, r := range f.requests(host, in) {
		r.unnumbered, f.harmed[r.belongs] = true, true
	}
}

func (f *fleet) loss(*cluster) {
	host, in, share := f.hostOrAll(), f.window(2*minute, 90*minute), pick(f.dice, 1, 10, 30, 100, 100)
	f.trace.setting("%d%% of the records of %s* are lost %s", share, host, in)
	for _, r := range f.requests(host, in) {
		if f.percent(share) {
			r.lost, f.harmed[r.belongs] = true, true
		}
	}
}

func (f *fleet) lateDelivery(*cluster) {
	host, in, share := f.hostOrAll(), f.window(2*minute, 70*minute), pick(f.dice, 1, 30, 100, 100)
	until := min(in.to+pick(f.dice, 0, f.between(0, 3*hours)), f.trouble.to)
	f.trace.setting("%d%% of the records of %s* %s are held until %s", share, host, in, clock(until))
	for _, r := range f.requests(host, in) {
		if f.percent(share) {
			r.arrives, f.delayed[r.belongs] = max(r.arrives, until), true
		}
	}
}

// repeats sends a few records again, later. That is the late record that reopens a whole hour.
func (f *fleet) repeats(*cluster) {
	for _, r := range f.requests("", f.window(minute, minute)) {
		if !r.lost {
			again := *r
			again.copy, again.arrives = true, f.between(min(r.arrives, f.trouble.to), f.trouble.to)
			f.records, f.delayed[r.belongs] = append(f.records, &again), true
			f.trace.setting("%s is sent again at %s", r, clock(again.arrives))
		}
	}
}

// mirror has a partition fall behind, stay behind at its usual rate, and then catch up at once.
func (f *fleet) mirror(k *cluster) {
	p, in, lag := pick(f.dice, k.partitions...), f.window(90*minute, 4*hours), f.between(30*minute, 80*minute)
	f.trace.setting("%s is a mirror that is %d minutes behind %s", p.Label(), lag/minute, in)
	f.mirrored.partition, f.mirrored.from = p, in.from
	for _, r := range slices.DeleteFunc(f.requests("", in), func(r *record) bool { return r.partition != p }) {
		r.arrives, f.delayed[r.belongs] = max(r.arrives, min(r.arrives+lag, in.to)), true
	}
}
