package attention

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/report"
	"github.com/hourgate/hourgate/internal/words"
)

const (
	// One hour's checks may run for so long. Those of several hours at once may run for a minute.
	checksTake, severalChecksTake = 15 * time.Minute, time.Minute

	// These are the thresholds of deployments/prometheus/alerts.yml, in percent.
	mostDrift, mostMissing, mostQuarantined = 50, 0.5, 0.1
)

// newestFirst returns the watched hours that meet a condition.
func (in inspection) newestFirst(wanted func(report.Summary) bool) (hours []report.Summary) {
	for _, s := range slices.Backward(in.Hours) {
		if wanted(s) {
			hours = append(hours, s)
		}
	}
	return hours
}

// about begins an item about some hours. If there are several, each gets a line of detail.
func about(kind Kind, hours []report.Summary, detail func(report.Summary) string) Item {
	item := Item{Kind: kind, Critical: true, Count: int64(len(hours))}
	for _, s := range hours {
		if item.Hours = item.Hours.With(s.Hour.Alone()); len(hours) > 1 {
			item.Details = append(item.Details, s.Hour.String()+": "+detail(s))
		}
	}
	return item
}

func messages(checks []event.Check) (all []string) {
	for _, c := range checks {
		all = append(all, c.Name+": "+c.Message)
	}
	return all
}

// badHours has an item for each set of failed checks.
func (in inspection) badHours() (items []Item) {
	failed := func(_ int, s report.Summary) string { return failedChecks(s.Unruled) }
	why := func(s report.Summary) string { return strings.Join(messages(s.Unruled), "; ") }
	for _, hours := range groupBy(in.newestFirst(func(s report.Summary) bool { return s.Unruled != nil }), failed) {
		item, checks := about(badHour, hours, why), failed(0, hours[0])
		if item.Text = "bad. " + why(hours[0]); len(hours) > 1 {
			item.Text = fmt.Sprintf("%d hours are bad, and fail %s. The latest has %s", len(hours), checks, why(hours[0]))
		}
		item.Next = append(in.look("See why", hours[0].Hour.String()), rulings(in.Commands, in.name, item.Hours, checks)...)
		items = append(items, item)
	}
	return items
}

func (in inspection) stuckChecks() []Item {
	pendingFor := func(d time.Duration) []report.Summary {
		return in.newestFirst(func(s report.Summary) bool { return s.State == string(event.Pending) && in.now.Sub(s.ChangedAt) > d })
	}
	hours := pendingFor(severalChecksTake)
	if len(hours) < 2 && len(pendingFor(checksTake)) == 0 {
		return nil
	}
	waited := func(s report.Summary) string { return "no verdict for " + duration(in.now.Sub(s.ChangedAt)) }
	var names []string
	for _, own := range in.Source.Checks.Own {
		names = append(names, own.Name)
	}
	item, oldest := about(stuckChecks, hours, waited), hours[len(hours)-1]
	if item.Text = waited(oldest) + ", because the checks have not finished"; len(names) > 0 {
		item.Text += ": " + words.Some(names[:min(5, len(names))], len(names), ", ")
	}
	item.Next = in.look("See which checks still run", oldest.Hour.String())
	return []Item{item}
}

func (in inspection) damagedFiles() []Item {
	hours := in.newestFirst(func(s report.Summary) bool { return s.Error != "" })
	if len(hours) == 0 {
		return nil
	}
	item := about(damaged, hours, func(s report.Summary) string { return s.Error })
	if item.Text = "the manifest is damaged, so the verdict is unknown"; len(hours) == 1 {
		item.Details = []string{hours[0].Error}
	}
	item.Next = []report.Step{repair(in.Commands, in.name, item.Hours)}
	return []Item{item}
}

func (in inspection) lostManifests() []Item {
	if len(in.Lost) == 0 {
		return nil
	}
	item := Item{Kind: damaged, Critical: true, Hours: in.Lost, Text: "the manifests are gone, so the verdict is unknown", Next: []report.Step{repair(in.Commands, in.name, in.Lost)}}
	for _, span := range in.Lost {
		item.Count += span.Len()
	}
	return []Item{item}
}

// latestHour has the warnings of the latest ready hour, and the figures of it that the alerts look at.
func (in inspection) latestHour() []Item {
	s := in.Latest()
	if s == nil || s.Stats == nil || s.Unruled != nil { // A bad hour has its line already.
		return nil
	}
	warns := slices.DeleteFunc(slices.Clone(s.Findings), func(c event.Check) bool { return c.Status != event.Warn })
	found := messages(warns)
	add := func(when bool, check, text string) {
		if when && !slices.ContainsFunc(warns, func(c event.Check) bool { return c.Name == check }) {
			found = append(found, text)
		}
	}
	if s.Drift != nil {
		add(math.Abs(*s.Drift) > mostDrift, "drift", "traffic changed by "+words.Percent(*s.Drift)+" against earlier weeks")
	}
	add(s.Stats.PercentMissing > mostMissing, "loss", words.Percent(s.Stats.PercentMissing)+" of the records are missing")
	add(s.SilentCount > 0, "silent_hosts", "it has "+words.Count(int64(s.SilentCount), "silent host"))
	add(100*float64(s.Quarantined) > mostQuarantined*float64(s.Quarantined+s.Records), "quarantine", words.Count(s.Quarantined, "message")+" went to quarantine")
	for _, load := range s.Loaders {
		add(load.Warnings > 0, "", "loader "+load.Loader+" warns: "+load.Detail)
	}
	if len(found) == 0 {
		return nil
	}
	next := append(in.look("See the hour", s.Hour.String()), retire(in.Commands, in.name, s.SilentHost)...)
	return []Item{{Kind: warning, Hours: hour.SpansOf(s.Hour), Text: strings.Join(found, "; "), Next: next}}
}
