package attention

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hourgate/hourgate/internal/ops/report"
)

// webhookTakes is the threshold of HourgateWebhookFailing.
const webhookTakes = 5 * time.Minute

func (f Finder) start(purpose, role string) report.Step {
	return f.Commands.Step(purpose+", on a machine where http.listen is free", "run", "--roles", role)
}

func (f Finder) checkConnections() report.Step {
	return f.Commands.Step("Test Kafka and storage", "config", "check", "--connect")
}

// problem makes an item of a gate's problem or a failing task. Those are stored as sentences, so their cause is
// told from the words. Source is empty for a task.
func (f Finder) problem(source, text string) Item {
	item := Item{Kind: problem, Critical: true, Count: 1, Text: text, Next: []report.Step{f.checkConnections()}}
	has := func(part string) bool { return strings.Contains(text, part) }
	switch {
	case has("unable to dial") || has("tcp ") && slices.ContainsFunc(f.Config.Kafka.Brokers, has):
		item.Kind, item.cause = kafka, f.kafkaFails()
		item.Text, item.Details = item.cause, []string{text}
	case has("namenode"):
		item.Kind, item.cause = storage, f.storageFails()
		item.Text, item.Details = item.cause, []string{text}
	case source != "" && has("hourgate resync "):
		item.Next = []report.Step{f.Commands.Step("Import again from the gate's offsets", "resync", source)}
	default:
		// An error's cause comes last, after the names of what was being done.
		item.cause = text
		if parts := strings.Split(text, ": "); len(parts) > 1 {
			item.cause = "several problems have one cause: " + parts[len(parts)-1]
		}
		if source != "" {
			item.Next = append(item.Next, f.Commands.Step("See what the open hours wait for", "status", source))
			item.shared = item.Next[:1]
		}
	}
	return item
}

func (f Finder) kafkaFails() string {
	return "cannot connect to Kafka, whose brokers are " + strings.Join(f.Config.Kafka.Brokers, ", ")
}

func (f Finder) storageFails() string { return "storage cannot be read at " + f.Config.Storage.Root }

// Unreadable is the item of a source whose storage gave an error.
func (f Finder) Unreadable(source string, err error) Item {
	return Item{
		Kind: storage, Critical: true, Sources: []string{source}, Count: 1, Text: f.storageFails(), cause: f.storageFails(),
		Details: []string{err.Error()}, Next: []report.Step{f.checkConnections()},
	}
}

// Slow is the item of a source whose storage has yet to answer.
func (f Finder) Slow(source string) Item {
	text := "storage is slow to answer at " + f.Config.Storage.Root + ", so the hours shown may be out of date"
	return Item{Kind: storage, Sources: []string{source}, Count: 1, Text: text, cause: text, Next: []report.Step{f.checkConnections()}}
}

// Live is what only a running instance knows.
type Live struct {
	// Failing are the lines of /readyz.
	Failing []string
	// NoGroups is why Kafka has not listed its groups. Unloaded and Unowned are then unknown.
	NoGroups error
	// Unloaded are the sources, and Unowned the webhooks, whose Kafka group has no member.
	Unloaded, Unowned []string
	// Undelivered has, by webhook, when the oldest event that this instance has yet to deliver was written.
	Undelivered map[string]time.Time
}

// Instance returns what needs somebody according to a running instance.
func (f Finder) Instance(live Live) (items []Item) {
	for _, text := range live.Failing {
		items = append(items, f.problem("", text))
	}
	if live.NoGroups != nil {
		items = append(items, Item{
			Kind: kafka, Count: 1, Text: f.kafkaFails(), cause: f.kafkaFails(), Details: []string{live.NoGroups.Error()}, Next: []report.Step{f.checkConnections()},
		})
	}
	for _, source := range live.Unloaded {
		items = append(items, Item{Kind: noLoaders, Critical: true, Sources: []string{source}, Count: 1, Text: nobodyLoads, cause: nobodyLoads, Next: f.startLoaders()})
	}
	for _, w := range f.Config.Webhooks {
		item := Item{Kind: webhook, Critical: true, Count: 1}
		if written, waits := live.Undelivered[w.Name]; slices.Contains(live.Unowned, w.Name) {
			item.Text, item.Next = "no instance delivers the events of webhook "+w.Name, f.startLoaders()
		} else if waits && time.Since(written) > webhookTakes {
			item.Text = fmt.Sprintf("an event has waited for webhook %s for %s; the log has the receiver's answer", w.Name, duration(time.Since(written)))
			item.Next = []report.Step{f.Commands.Step("List the events; it has yet to get the last ones", "events")}
		} else {
			continue
		}
		items = append(items, item)
	}
	return items
}
