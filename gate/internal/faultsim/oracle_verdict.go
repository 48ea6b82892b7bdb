package main

import (
	"slices"

	"github.com/hourgate/hourgate/internal/hour"
)

// undeserved returns the reason why an hour should not be good, or nil. Each rule expects only what the gate
// could have known from the commits that it had read.
func (o *oracle) undeserved(t *hourTruth, d decision) *violation {
	for _, rule := range []func(*hourTruth, decision) *violation{
		o.madeOfWrongDates, o.lacksPunctual, o.lacksNumbers, o.lacksMisfiled, o.hasUnusable, o.hidesOutage, o.lacksMirror,
	} {
		if found := rule(t, d); found != nil {
			return found
		}
	}
	return nil
}

func (r *record) landedIn(h hour.Hour) bool {
	return r.segment != nil && r.segment.published && r.segment.hour == h
}

// known reports whether the gate had the record's number, in an hour that it keeps.
func (r *record) known(d decision) bool {
	s := r.segment
	return s != nil && s.offset < d.read && !s.refused && !s.inQuarantine() && s.path != "" && s.intact() && !r.unnumbered
}

// over reports whether a count is above a percentage of the hour's messages. It allows for the few
// records at each host's edges that an estimate may put in another hour.
func (o *oracle) over(t *hourTruth, count, percent int) bool {
	const edges = 6
	total := len(o.fleet.byHour[t.hour])
	for _, s := range t.segments {
		for _, r := range s.records {
			if r.belongs != t.hour {
				total++
			}
		}
	}
	return 100*(count*9/10-edges) > percent*total
}

func (o *oracle) madeOfWrongDates(t *hourTruth, _ decision) *violation {
	if !slices.ContainsFunc(o.fleet.byHour[t.hour], func(r *record) bool { return r.run != nil }) {
		return broken("guarantee 10", "no request was served in it")
	}
	return nil
}

// lacksPunctual finds an hour that closed while its records were in Kafka, or had vanished from there.
func (o *oracle) lacksPunctual(t *hourTruth, _ decision) *violation {
	by := t.first.second
	if t.closed.step != 0 {
		by = min(by, t.closed.second-1)
	}
	for _, r := range o.fleet.byHour[t.hour] {
		switch {
		case !r.punctual() || r.appendedAt == 0 || r.appendedAt > by || r.landedIn(t.hour) || !slices.Contains(t.first.topics, r.partition.Topic):
		case r.segment != nil && !r.segment.intact():
		case r.vanished:
			return broken("guarantee 5", "Kafka deleted %s before it was read", r)
		default:
			return broken("early close", "it lacks %s, which reached Kafka on time", r)
		}
	}
	return nil
}

// between visits each record of an hour whose loss the gate could detect: it knew an earlier and a later
// record of the same run, in that hour or the adjacent ones.
func (o *oracle) between(h hour.Hour, d decision, visit func(*record)) {
	for _, run := range o.fleet.runs {
		first, last := -1, -1
		for i, r := range run.records {
			if r.belongs >= h-1 && r.belongs <= h+1 && r.honest() && r.known(d) {
				if last = i; first < 0 {
					first = i
				}
			}
		}
		for _, r := range run.records[first+1 : max(last, first+1)] {
			if r.belongs == h {
				visit(r)
			}
		}
	}
}

func (o *oracle) lacksNumbers(t *hourTruth, d decision) *violation {
	missing := 0
	o.between(t.hour, d, func(r *record) {
		if !r.run.misdated && !r.unnumbered && (r.segment == nil || r.segment.offset >= d.read) && (r.appendedAt == 0 || r.vanished) {
			missing++
		}
	})
	if o.over(t, missing, d.settings.loss) {
		return broken("guarantee 10", "the hosts' numbers show that %d records are missing", missing)
	}
	return nil
}

// lacksMisfiled counts the records that went to another hour, since their dates were not believed or were days off.
func (o *oracle) lacksMisfiled(t *hourTruth, d decision) *violation {
	misfiled := 0
	o.between(t.hour, d, func(r *record) {
		daysOff := r.usable() && r.dated < r.made-days && r.segment != nil
		if daysOff || r.known(d) && r.segment.hour != t.hour && r.segment.hour != hour.OfUnix(r.dated) {
			misfiled++
		}
	})
	if o.over(t, misfiled, max(d.settings.loss, d.settings.incomplete)) {
		return broken("guarantee 10", "%d of its records went to another hour", misfiled)
	}
	return nil
}

func (o *oracle) hasUnusable(t *hourTruth, d decision) *violation {
	unusable := 0
	for _, s := range t.segments {
		for _, r := range s.records {
			if !r.usable() && (s.published || s.refused && s.offset < t.first.read) {
				unusable++
			}
		}
	}
	if o.over(t, unusable, d.settings.incomplete) {
		return broken("guarantee 14", "%d of its messages are malformed, or have no time or number", unusable)
	}
	return nil
}

// hidesOutage finds a stop of the whole fleet after which no host's numbers show that nothing was lost.
func (o *oracle) hidesOutage(t *hourTruth, d decision) *violation {
	stop := o.fleet.stop
	silent := min(stop.to, d.second, t.hour.End()) - max(stop.from, t.hour.Start()) - 2*minute
	if 100*silent <= int64(d.settings.outage)*hours {
		return nil
	}
	var before int64
	for h := hour.OfUnix(stop.from - 30*minute); h <= hour.OfUnix(stop.to+hours); h++ {
		for _, r := range o.fleet.byHour[h] {
			switch {
			case stop.has(r.made) || r.segment != nil && stop.has(r.dated) || r.segment != nil && !r.honest() && r.made > stop.from-hours:
				return nil // The source was not silent, or its times cannot tell.
			case r.made >= stop.to && r.appendedAt != 0 && !o.fleet.restarts:
				return nil
			case r.made >= stop.from-10*minute && r.made < stop.from && r.known(d):
				before++
			}
		}
	}
	// The rule is 100 records. Half as many again leaves room for other ways to measure the rate.
	if expected := before * silent / (10 * minute); expected >= 150 && stop.from >= max(o.fleet.thin.to, o.fleet.life.from)+30*minute {
		return broken("guarantee 11", "the whole source was silent for %d minutes of it, in which it usually sends %d records", silent/minute, expected)
	}
	return nil
}

// lacksMirror finds an hour that passed over a partition which was busy with older records, and
// which holds more of this one's than loss allows.
func (o *oracle) lacksMirror(t *hourTruth, d decision) *violation {
	m := o.fleet.mirrored
	if m.partition == nil || t.closed.step != 0 || !slices.Contains(t.first.topics, m.partition.Topic) || o.topicsChanged || m.from < o.fleet.life.from+hours {
		return nil
	}
	absent, busy := 0, map[int64]bool{}
	for h := t.hour - 2; h <= t.hour; h++ {
		for _, r := range o.fleet.byHour[h] {
			if r.partition != m.partition || r.lost || !r.honest() {
				continue
			}
			if busy[r.appendedAt] = true; h == t.hour && r.appendedAt == 0 {
				absent++
			}
		}
	}
	for at := t.first.second; at > t.first.second-o.lenient.maxWait-10*minute; at -= seconds(o.pace.tick) {
		if !busy[at] {
			return nil // A partition that is quiet shows only silent hosts.
		}
	}
	if o.over(t, absent, d.settings.loss) {
		return broken("guarantee 13", "%s is behind, and has yet to get %d of its records", m.partition.Label(), absent)
	}
	return nil
}
