package api

import (
	"errors"
	"slices"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/attention"
	"github.com/hourgate/hourgate/internal/ops/report"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/storage/layout"
)

// These are how long the overview waits for storage and for Kafka. It then answers with what it has, so that
// the page can tell slow storage from a daemon that hangs.
const storagePatience, kafkaPatience = 3 * time.Second, time.Second

// overview is the top of the status page.
type overview struct {
	Now time.Time `json:"now"`
	// Tone is good, waiting, warning or critical.
	Tone      string           `json:"tone"`
	Headline  string           `json:"headline"`
	Attention []line           `json:"attention"`
	Sources   []sourceOverview `json:"sources"`
}

type line struct {
	attention.Item
	Subject string `json:"subject,omitempty"`
}

type sourceOverview struct {
	sourceState
	// Late says that storage has yet to answer, so that the rest may be out of date.
	Late bool `json:"late,omitempty"`
	// Hours are the ready and open ones among the last 24, without their figures.
	Hours []report.Summary `json:"hours"`
}

// standings reads every source at once.
func (s sources) standings(patience time.Duration) []reading[*report.Standing] {
	for _, one := range s.all {
		one.standing.start()
	}
	all := make([]reading[*report.Standing], len(s.all))
	for i, one := range s.all {
		all[i] = one.standing.latest(patience)
	}
	return all
}

// itemsOf keeps what was last known of a source whose storage fails, so that its bad hours stay in sight.
func (s sources) itemsOf(name string, r reading[*report.Standing]) (items []attention.Item) {
	switch {
	case r.err != nil:
		items = append(items, s.finder.Unreadable(name, r.err))
	case r.late:
		items = append(items, s.finder.Slow(name))
	}
	if r.value != nil {
		items = append(items, s.finder.Of(r.value)...)
	}
	return items
}

func (s sources) overview() overview {
	if s.groups != nil {
		s.groups.start()
	}
	o := overview{Tone: "good", Headline: "All is well", Attention: []line{}}
	var items []attention.Item
	for i, r := range s.standings(storagePatience) {
		items, o.Sources = append(items, s.itemsOf(s.all[i].config.Name, r)...), append(o.Sources, s.all[i].overview(r))
		if r.value == nil || r.value.Latest() == nil {
			o.Tone, o.Headline = "waiting", "Waiting for a first hour"
		} else if slices.ContainsFunc(r.value.Hours, func(h report.Summary) bool { return h.State == string(event.Pending) }) {
			o.Tone, o.Headline = "waiting", "Checks are running"
		}
	}
	if items = attention.Merge(append(items, s.finder.Instance(s.live())...)); len(items) > 0 {
		if o.Tone, o.Headline = "warning", attention.Headline(items); items[0].Critical {
			o.Tone = "critical"
		}
	}
	for _, item := range items {
		o.Attention = append(o.Attention, line{item, item.Subject()})
	}
	o.Now = time.Now().UTC().Truncate(time.Second)
	return o
}

func (s *source) overview(r reading[*report.Standing]) sourceOverview {
	o := sourceOverview{sourceState: s.describe(nil, nil), Late: r.late, Hours: []report.Summary{}}
	if standing := r.value; standing != nil {
		var last *hour.Hour
		if latest := standing.Latest(); latest != nil {
			last = &latest.Hour
		}
		o.sourceState = s.describe(standing.Status, last)
		now := hour.Of(time.Now())
		day := hour.Span{First: now - 23, Last: now}
		for _, h := range standing.Hours {
			if day.Has(h.Hour) {
				h.Stats, h.Loads = nil, nil
				o.Hours = append(o.Hours, h)
			}
		}
		for i := 0; standing.Status != nil && i < len(standing.Status.Open); i++ {
			if open := standing.Status.Open[i]; day.Has(open.Hour) && (last == nil || open.Hour > *last) {
				o.Hours = append(o.Hours, s.open(open))
			}
		}
	}
	if r.err != nil {
		o.Error = r.err.Error()
	}
	return o
}

// live gathers what storage cannot tell.
func (s sources) live() attention.Live {
	cfg, live := s.instance.Config, attention.Live{Failing: s.instance.Problems()}
	if len(cfg.Webhooks) > 0 {
		live.Undelivered = undelivered(s.instance.Metrics)
	}
	if s.groups == nil {
		return live
	}
	groups := s.groups.latest(kafkaPatience)
	if live.NoGroups = groups.err; groups.late {
		live.NoGroups = errors.New("list the consumer groups: no answer yet")
	}
	if live.NoGroups != nil {
		return live
	}
	for _, one := range s.all {
		if len(cfg.LoadersOf(one.config.Name)) > 0 && !slices.Contains(groups.value, one.catalog.Names.Group(role.Sinks)) {
			live.Unloaded = append(live.Unloaded, one.config.Name)
		}
	}
	for _, w := range cfg.Webhooks {
		if !slices.Contains(groups.value, layout.WebhookGroup(cfg.Name, w.Name)) {
			live.Unowned = append(live.Unowned, w.Name)
		}
	}
	return live
}
