package main

import (
	"maps"
	"slices"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
)

// unsettled returns what is still wrong with the hours of the trouble, once it has ended.
func (o *oracle) unsettled() *violation {
	last := hour.OfUnix(o.fleet.trouble.to)
	if o.lastReady < last || o.lastFailure != "" {
		return broken("stall", "%s is not ready. %s", o.oldestOpen(), o.excuse())
	}
	for _, h := range slices.Sorted(maps.Keys(o.hours)) {
		if h > last {
			break
		}
		if found := o.unsettledHour(o.hours[h]); found != nil {
			return found
		}
	}
	if s := o.status(); len(s.Problems) > 0 || o.second()-s.UpdatedAt.Unix() > 2*minute {
		return broken("stall", "the status is from %s. %s", clock(s.UpdatedAt.Unix()), o.excuse())
	}
	return o.uncounted()
}

func (o *oracle) unsettledHour(t *hourTruth) *violation {
	for _, r := range o.fleet.byHour[t.hour] {
		if _, listed := o.listedFrom[r.partition.Topic]; listed && !r.lost && !r.vanished && r.segment == nil {
			return broken("stall", "%s is not committed", r)
		}
	}
	for _, s := range t.segments {
		if _, err := o.root.Stat(s.path); s.intact() && !s.purged && (err != nil || !s.published && !s.inQuarantine()) {
			return broken("stall", "%s, with %d records of %s, is neither published nor in quarantine. %s", short(s.path), len(s.records), t.hour, o.excuse())
		}
		if s.inQuarantine() && !s.counted && !s.purged {
			return broken("guarantee 14", "no event counts %s, which has %d messages", s.path, len(s.records))
		}
	}
	switch {
	case t.latest == nil && (o.forgets() || t.hour < hour.OfUnix(o.fleet.life.from) || !o.sound(t)), t.purged:
		return nil
	case t.latest == nil || t.announced != t.latest.Revision || !t.concluded:
		return broken("stall", "%s has no verdict on its latest revision", t.hour)
	case t.latest.Verdict() != event.Good && o.sound(t):
		return broken("false alarm", "nothing is wrong with %s, but it is bad %s", t.hour, describe(t.latest))
	case t.latest.Verdict() != event.Good:
		return nil
	}
	if _, flags := o.folder(t.hour); goodFlagIn(flags) == "" {
		return broken("guarantee 2", "%s is good, and has no flag", t.hour)
	}
	if t.accepted.step != 0 {
		return nil
	}
	now := decision{moment: o.moment(), read: int64(len(o.kafka.commits)), settings: t.last.settings}
	if o.forgets() { // The shortest reopen_window still covers an hour when the next one closes.
		now.read = o.hour(t.hour + 1).first.read
	}
	for _, rule := range []func(*hourTruth, decision) *violation{o.lacksNumbers, o.lacksMisfiled} {
		if found := rule(t, now); found != nil {
			return broken(found.rule, "%s stays good %s, but %s", t.hour, describe(t.latest), found.text)
		}
	}
	return nil
}

// sound reports whether an hour must end up good. Without it, a gate that failed every hour would pass.
func (o *oracle) sound(t *hourTruth) bool {
	if t.rejected || t.closed.step != 0 || t.manifestDamaged.step != 0 || len(t.strays) > 0 || o.kafkaLostOffsets ||
		o.lenient.hosts < 100 || o.lenient.ownCheck && failsOwnCheck(t.hour) || !slices.ContainsFunc(t.segments, func(s *segment) bool { return s.published }) {
		return false
	}
	// A message with no time is filed by its partition's time, which may be unknown, or set back by a late
	// record.
	for _, s := range t.segments {
		if slices.ContainsFunc(s.records, func(r *record) bool { return r.text == ping || o.fleet.delayed[t.hour] && !r.honest() }) {
			return false
		}
	}
	// A topic that was removed for good takes its unread records with it, and the hour really lacks them.
	if slices.ContainsFunc(o.fleet.byHour[t.hour], func(r *record) bool { return r.segment == nil }) {
		return false
	}
	for h := t.hour - 1; h <= t.hour+1; h++ {
		other := o.hour(h)
		if o.fleet.harmed[h] || o.fleet.delayed[h] && (o.forgets() || o.topicsChanged) || o.topicsChanged && o.forgets() ||
			slices.ContainsFunc(other.segments, func(s *segment) bool { return !s.intact() || s.inQuarantine() }) {
			return false
		}
	}
	return true
}
