package attention

import (
	"fmt"
	"slices"
	"time"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/report"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/words"
)

// These are the thresholds of deployments/prometheus/alerts.yml.
const (
	// Slack is how long past its deadline an hour may stay open before that is critical.
	Slack        = 15 * time.Minute
	noticeFor    = time.Hour
	mostLag      = 10_000
	mostLagTakes = 10 * time.Minute
)

// inspection finds the items of one source.
type inspection struct {
	Finder
	*report.Standing
	name string
	now  time.Time
}

// Of returns what needs somebody in one source, as of its reading. Pass the items of all sources to Merge.
func (f Finder) Of(s *report.Standing) []Item {
	in := inspection{f, s, s.Source.Name, s.At}
	items := slices.Concat(in.gate(), in.badHours(), in.stuckChecks(), in.damagedFiles(), in.lostManifests(), in.loads(), in.latestHour())
	for i := range items {
		items[i].Sources, items[i].Count = []string{in.name}, max(1, items[i].Count)
		items[i].Next = usable(items[i].Next, in.isReplay())
	}
	return items
}

func (in inspection) isReplay() bool { return in.Status != nil && in.Status.Replay }

func (in inspection) look(purpose string, args ...string) []report.Step {
	return []report.Step{in.Commands.Step(purpose, append([]string{"status", in.name}, args...)...)}
}

func (in inspection) gate() (items []Item) {
	if in.Status != nil {
		for _, text := range in.Status.Problems {
			items = append(items, in.problem(in.name, text))
		}
	}
	if in.StatusError != nil {
		return []Item{{
			Kind: damaged, Critical: true, Text: "the gate's status is damaged: " + in.StatusError.Error(),
			Next: []report.Step{in.start("A gate writes it again. If none runs, start one", "gate")},
		}}
	}
	if in.isReplay() { // No more hours are to come.
		return items
	}
	if in.Stale { // Overdue hours follow from this, so they get no line of their own.
		text := "no gate is at work: none has written its status yet"
		if in.Status != nil && !in.Status.UpdatedAt.IsZero() {
			text = "no gate is at work: none has written its status since " + words.Second(in.Status.UpdatedAt.Unix())
		}
		return append(items, Item{
			Kind: noGate, Critical: true, Text: text, cause: "no gate is at work, so no hour can close",
			Next: []report.Step{in.checkConnections(), in.start("If no instance has the gate role, start one", "gate")},
		})
	}
	for _, notice := range in.Status.Notices {
		if in.now.Sub(notice.At) < noticeFor {
			items = append(items, Item{Kind: warning, Text: notice.Text, Next: in.look("See the hours that it touches")})
		}
	}
	return slices.Concat(items, in.overdue(), in.lag())
}

func (in inspection) overdue() []Item {
	if in.Next == nil || !in.now.After(catalog.Deadline(in.Source, *in.Next)) {
		return nil
	}
	h, causes := *in.Next, []string{"the gate knows of no record in it"}
	var closeIt []report.Step
	for _, open := range in.Status.Open {
		if open.Hour >= h || len(in.Hours) == 0 {
			if h, causes = min(h, open.Hour), open.WaitsFor; open.Hour == h {
				closeIt = []report.Step{in.Commands.Step("Stop waiting, and judge it as it stands", "close", in.name, h.String(), "--reason", "overdue")}
			}
			break
		}
	}
	late := in.now.Sub(catalog.Deadline(in.Source, h))
	item := Item{
		Kind: overdue, Critical: late > Slack, Hours: hour.SpansOf(h), Text: "overdue by " + duration(late),
		Next:  append(in.look("See what it waits for", h.String()), closeIt...),
		cause: "the next hour is overdue", shared: []report.Step{in.Commands.Step("See what each waits for", "status", "--hours", "1")},
	}
	if len(causes) > 0 {
		item.Text, item.Details = item.Text+": "+causes[0], causes[1:]
	}
	return []Item{item}
}

func (in inspection) lag() []Item {
	var unread, hourly int64
	for _, p := range in.Status.Partitions {
		unread += p.End - p.Read
	}
	if latest := in.Latest(); latest != nil {
		hourly = latest.Records
	}
	if unread <= mostLag || float64(unread) <= float64(hourly)*mostLagTakes.Hours() {
		return nil
	}
	return []Item{{
		Kind: warning, Text: fmt.Sprintf("the consumers lag by %s", words.Count(unread, "record")),
		Next: []report.Step{in.start("If the lag does not fall, add an instance", "consumer")},
	}}
}

// duration spells a time to the minute, or to the hour if it is long.
func duration(d time.Duration) string {
	if d >= 2*time.Hour {
		return words.Count(int64(d.Hours()), "hour")
	}
	return words.Count(max(1, int64(d.Minutes())), "minute")
}
