package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hourgate/hourgate/internal/hour"
)

// Values of Loader.Every.
const (
	EveryHour = "hour"
	EveryDay  = "day"
)

// SpanOf returns the hours that the loader loads together with one. The load's receipt, logs and events are
// those of the last.
func (l *Loader) SpanOf(h hour.Hour) hour.Span {
	if l.Every == EveryDay {
		return h.Day()
	}
	return h.Alone()
}

// Precedes reports whether the load of an hour would begin before Since.
func (l *Loader) Precedes(h hour.Hour) bool { return l.Since != nil && l.SpanOf(h).First < *l.Since }

// LastExpired returns the latest hour whose load is past the loader's own retention, if it has one.
func (l *Loader) LastExpired(now time.Time) (last hour.Hour, expires bool) {
	return l.SpanOf(hour.Of(now.Add(-l.Retention))).First - 1, l.Retention != 0
}

// HasExpired reports whether the load of an hour is past the loader's own retention.
func (l *Loader) HasExpired(h hour.Hour, now time.Time) bool {
	last, expires := l.LastExpired(now)
	return expires && h <= last
}

// hourVariable matches the variables that mean nothing for a whole day.
var hourVariable = regexp.MustCompile(`\$\{(hour|HOUR|path|manifest|revision)\}`)

// CheckVariables refuses a text in which a loader of whole days uses a variable of one hour.
func (l *Loader) CheckVariables(text string) error {
	if found := hourVariable.FindString(text); found != "" && l.Every == EveryDay {
		return fmt.Errorf("cannot use %s with every: day, since it belongs to one hour; the day's segments are in the job's files", found)
	}
	return nil
}

func (v *validator) schedule(at key, c *Config, l *Loader) {
	v.oneOf(at.child("every"), &l.Every, EveryHour, EveryDay)
	v.require(l.Retention == 0 || l.Retention >= time.Hour, at.child("retention"), "must be at least 1h, not %s", spell(l.Retention))
	for i, name := range l.After {
		first := c.Loader(name)
		v.require(first == nil || !strings.EqualFold(first.Every, EveryDay) || l.Every == EveryDay, at.child("after").item(i), "%s loads whole days, so this loader needs every: day too", name)
	}
	if l.Every != EveryDay {
		return
	}
	v.require(l.Type != Refine && l.Type != Hive, at.child("every"), "cannot be day for the type %s, whose tables have a partition for each hour", l.Type)
	refuse := func(at key, text string) {
		err := l.CheckVariables(text)
		v.require(err == nil, at, "%v", err)
	}
	refuse(at.child("output"), l.Output)
	for i, text := range l.Command {
		refuse(at.child("command").item(i), text)
	}
	for i, text := range l.Configure {
		refuse(at.child("configure").item(i), text)
	}
	for _, name := range slices.Sorted(maps.Keys(l.Properties)) {
		refuse(at.child("properties").child(name), l.Properties[name])
	}
}
