package infer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/hourgate/hourgate/internal/words"
)

// timeNames has the servers' own names first. A shipper's timestamp or date is often when it read the line.
var timeNames = []string{"dt", "meta_dt", "time_iso8601", "time_local", "msec", "ts", "time", "start_time", "start_utc", "timestamp", "datetime", "date"}

// holdsTimes reports whether a key's values are times. For numbers the key's name must say so too, since a
// size or a duration in nanoseconds can be as large as a Unix time.
func (k *key) holdsTimes() bool {
	return k.times*2 > k.filled && (k.numbers < k.times ||
		mentions(k.path, "dt", "ts", "t", "time", "timestamp", "datetime", "date", "msec", "epoch", "unix", "at") &&
			!mentions(k.path, "duration", "latency", "elapsed"))
}

func (s *sample) chooseTime() (c choice, zoneless bool, err error) {
	keys := slices.DeleteFunc(slices.Clone(s.keys), func(k *key) bool { return !k.holdsTimes() || k.times*2 <= len(s.records) })
	if len(keys) == 0 {
		return c, false, s.noTime()
	}
	slices.SortStableFunc(keys, func(a, b *key) int {
		trueFirst := func(has func(*key) bool) int {
			if has(a) == has(b) {
				return 0
			} else if has(a) {
				return -1
			}
			return 1
		}
		return cmp.Or(
			trueFirst(func(k *key) bool { return rank(k.path, timeNames) < len(timeNames) }),
			trueFirst(func(k *key) bool { return nearlyAll(k.times, len(s.records)) }),
			trueFirst(func(k *key) bool { return k.varies }),
			trueFirst(func(k *key) bool { return k.zoneless == 0 }),
			rank(a.path, timeNames)-rank(b.path, timeNames),
		)
	})
	best := keys[0]
	// A time that never changes, under a name that no server uses for a request's time, is probably something
	// else, such as when a pod started.
	if isNamed := rank(best.path, timeNames) < len(timeNames); !isNamed && !best.varies && len(s.named(timeNames...)) > 0 {
		return c, false, s.noTime()
	}
	c = choice{best.path, "The time chooses a record's hour."}
	if lacking := len(s.records) - best.times; lacking > 0 {
		c.why += fmt.Sprintf(" It is absent, unreadable or implausible in %s of the sample.", words.Count(int64(lacking), "record"))
	}
	if len(keys) > 1 {
		c.why += fmt.Sprintf(" Other keys that hold times: %s.", listed(keys[1:]))
	}
	return c, best.zoneless > 0, nil
}

// timeDoubts warns of a chosen time that looks like something other than the request's.
func (s *sample) timeDoubts(path string) (warnings []string) {
	const furthestZone = 15 * 3600
	chosen := s.key(path)
	if !chosen.varies && rank(path, timeNames) == len(timeNames) {
		warnings = append(warnings, fmt.Sprintf("%s is the same in every record: make sure that it is the request's time, or correct fields.time", quote(path)))
	}
	for _, k := range s.named(timeNames...) {
		allowed := int64(10 * 60)
		if k.zoneless+chosen.zoneless > 0 {
			allowed = furthestZone
		}
		if apart := k.firstSecond - chosen.firstSecond; k.holdsTimes() && max(apart, -apart) > allowed {
			warnings = append(warnings, fmt.Sprintf("%s and %s are far apart: set fields.time to the one that the server wrote, not the shipper", quote(path), quote(k.path)))
		}
	}
	return warnings
}

func (s *sample) noTime() error {
	const advice = "log a time such as 2026-03-01T14:10:00Z, or Unix seconds in a key named time"
	if keys := s.withEmbeddedJSON(); len(keys) > 0 {
		return fmt.Errorf("no key holds a time in most records, but %s holds JSON as text: have the shipper parse it", listed(keys))
	} else if keys := s.named(timeNames...); len(keys) > 0 {
		return fmt.Errorf("in most records, %s is absent or cannot be read as a time from 2000 to 2099: %s", listed(keys), advice)
	} else if len(s.keys) == 0 {
		return errors.New("the records have no keys in common: " + advice)
	}
	return fmt.Errorf("no key holds a time in most records (they have %s): %s", listed(s.keys), advice)
}

func (s *sample) withEmbeddedJSON() []*key {
	return slices.DeleteFunc(slices.Clone(s.keys), func(k *key) bool { return !nearlyAll(k.embedded, k.filled) })
}
