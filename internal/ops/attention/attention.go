// Package attention works out what needs somebody. The status page's banner, `status --bad` and the metric
// hourgate_needs_attention all show its list.
package attention

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/report"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/words"
)

// Kind is a sort of trouble.
type Kind string

const (
	kafka       Kind = "kafka"
	storage     Kind = "storage"
	noGate      Kind = "no-gate"
	noLoaders   Kind = "no-loaders"
	badHour     Kind = "bad-hour"
	stuckChecks Kind = "stuck-checks"
	overdue     Kind = "overdue"
	failedLoad  Kind = "failed-load"
	damaged     Kind = "damaged"
	problem     Kind = "problem"
	webhook     Kind = "webhook"
	slowLoad    Kind = "slow-load"
	warning     Kind = "warning"
)

// kinds has every kind, the gravest first. A headline that has no %s is the same for any count.
var kinds = []struct {
	kind           Kind
	headline, noun string
}{
	{kafka, "Kafka cannot be reached", ""},
	{storage, "storage is in trouble", ""},
	{noGate, "%s without a gate", "source"},
	{noLoaders, "no instance runs the loaders", ""},
	{badHour, "%s", "bad hour"},
	{stuckChecks, "%s without a verdict", "hour"},
	{overdue, "%s", "overdue source"},
	{failedLoad, "%s", "failed load"},
	{damaged, "%s", "damaged file"},
	{problem, "%s", "problem"},
	{webhook, "%s", "stalled webhook"},
	{slowLoad, "%s", "late load"},
	{warning, "%s", "warning"},
}

const (
	// maxDetails is how many lines of detail an item has. A last line counts the rest.
	maxDetails = 200
	// maxReads is how many sources Read reads at once.
	maxReads = 8
)

// Item is one cause that needs somebody.
type Item struct {
	Kind Kind `json:"kind"`
	// Critical means that data is held up or may be wrong. Otherwise the item is a warning.
	Critical bool `json:"critical"`
	// Sources is empty for trouble of a whole instance.
	Sources []string   `json:"sources,omitempty"`
	Hours   hour.Spans `json:"hours,omitempty"`
	// Count is how many hours, loads, files or sources it stands for.
	Count   int64         `json:"count"`
	Text    string        `json:"text"`
	Details []string      `json:"details,omitempty"`
	Next    []report.Step `json:"next"`

	// Items of one kind that have the same cause become one, with the cause as its text and shared as its steps.
	cause  string
	shared []report.Step
}

// Finder finds the items of one deployment.
type Finder struct {
	Config   *config.Config
	Commands report.Commands
}

// Read looks at storage once, and returns what needs somebody in some sources.
func (f Finder) Read(s store.Store, sources []config.Source) []Item {
	found := make([][]Item, len(sources))
	var reading errgroup.Group
	reading.SetLimit(maxReads)
	for i := range sources {
		reading.Go(func() error {
			if standing, err := report.NewReader(f.Config, &sources[i], s).Standing(); err != nil {
				found[i] = []Item{f.Unreadable(sources[i].Name, err)}
			} else {
				found[i] = f.Of(standing)
			}
			return nil
		})
	}
	_ = reading.Wait() // An error is one of the items.
	return Merge(slices.Concat(found...))
}

// Merge returns one item for each cause, the gravest first.
func Merge(items []Item) []Item {
	merged := []Item{}
	for _, group := range groupBy(items, func(at int, item Item) string { return string(item.Kind) + cmp.Or(item.cause, fmt.Sprint(at)) }) {
		item := group[0]
		if len(group) > 1 {
			item = combine(group)
		}
		if more := len(item.Details) - maxDetails; more > 0 {
			item.Details = append(item.Details[:maxDetails:maxDetails], "and "+words.Number(int64(more))+" more")
		}
		merged = append(merged, item)
	}
	rank := func(item Item) int {
		at := slices.Index(Kinds(), item.Kind)
		if !item.Critical {
			at += len(kinds)
		}
		return at
	}
	slices.SortStableFunc(merged, func(a, b Item) int { return cmp.Compare(rank(a), rank(b)) })
	return merged
}

func combine(group []Item) Item {
	all := Item{Kind: group[0].Kind, Text: group[0].cause, Next: group[0].Next}
	for _, item := range group {
		all.Critical, all.Count = all.Critical || item.Critical, all.Count+item.Count
		all.Sources = append(all.Sources, item.Sources...)
		lines := item.Details
		if item.Text != item.cause {
			lines = []string{item.Text}
		}
		for _, line := range lines {
			all.Details = append(all.Details, strings.Join(append(slices.Clone(item.Sources), line), ": "))
		}
	}
	slices.Sort(all.Sources)
	if all.Sources = slices.Compact(all.Sources); len(all.Sources) > 1 && group[0].shared != nil {
		all.Next = group[0].shared
	}
	if all.Kind == noLoaders && len(all.Sources) == 1 { // Storage and Kafka say the same, and storage says more.
		return group[0]
	}
	if all.Kind == problem { // They are one problem, seen by several tasks.
		all.Count = 1
	}
	return all
}

// groupBy keeps the order in which the groups first appear.
func groupBy[T any](all []T, key func(int, T) string) (groups [][]T) {
	places := map[string]int{}
	for i, one := range all {
		k := key(i, one)
		if _, known := places[k]; !known {
			places[k], groups = len(groups), append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], one)
	}
	return groups
}

// Kinds returns every kind, the gravest first.
func Kinds() []Kind {
	all := make([]Kind, len(kinds))
	for i, k := range kinds {
		all[i] = k.kind
	}
	return all
}

// Counts adds up some items by kind.
func Counts(items []Item) map[Kind]int64 {
	counts := map[Kind]int64{}
	for _, item := range items {
		counts[item.Kind] += item.Count
	}
	return counts
}

// Headline sums up some items, such as "2 bad hours, 1 failed load".
func Headline(items []Item) string {
	var parts []string
	counts := Counts(items)
	for _, k := range kinds {
		if n := counts[k.kind]; n > 0 {
			parts = append(parts, strings.Replace(k.headline, "%s", words.Count(n, k.noun), 1))
		}
	}
	text := strings.Join(parts, ", ")
	return strings.ToUpper(text[:min(1, len(text))]) + text[min(1, len(text)):]
}

// Subject names the sources and hours of an item in a few words.
func (item Item) Subject() string {
	subject := words.Some(item.Sources[:min(3, len(item.Sources))], len(item.Sources), ", ")
	if n := len(item.Hours); n > 2 {
		return fmt.Sprintf("%s %s and earlier", subject, item.Hours[n-1])
	} else if n > 0 {
		return subject + " " + item.Hours.String()
	}
	return subject
}
