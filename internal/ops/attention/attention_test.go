package attention

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/report"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/memstore"
	"github.com/hourgate/hourgate/internal/test/published"
	"github.com/hourgate/hourgate/internal/wire"
)

// last is the hour before synctest's clock begins: 1999-12-31T23.
var last = hour.Of(time.Date(1999, 12, 31, 23, 0, 0, 0, time.UTC))

func configWith(t *testing.T, more string) *config.Config {
	cfg, err := config.Parse("test", []byte(`{kafka: {brokers: ["127.0.0.1:1"]}, storage: {root: /data}, sources: [{name: text, topics: [logs]}], `+more+`}`))
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func spell(items []Item) (text string) {
	for _, item := range items {
		text += fmt.Sprintf("%s %v %s: %s\n", item.Kind, item.Critical, item.Subject(), item.Text)
		for _, step := range item.Next {
			text += step.Command + "\n"
		}
	}
	return text
}

func wholeDay(s published.Source) *wire.Manifest {
	var hours []*wire.Manifest
	for h := range last.Day().All() {
		hours = append(hours, s.Hour(h, event.Good))
	}
	return catalog.Together(hours)
}

func TestWhatNeedsSomebody(t *testing.T) {
	const hourly, daily = `{name: copy, type: command, command: ["true"]`, `{name: sum, type: command, command: ["true"], every: day`
	for name, c := range map[string]struct {
		loaders  string
		write    func(published.Source)
		headline string
		says     []string
	}{
		"bad hours with one cause are one line, and the commands pass over the hours between": {"", func(s published.Source) {
			s.Hour(last-6*24-7, event.Bad)
			s.Hour(last-3, event.Bad)
			s.Hour(last-2, event.Bad)
			s.Hour(last-1, event.Bad, published.Ruled(wire.Reject))
			s.Hour(last, event.Good)
		}, "3 bad hours", []string{"hourgate accept text 1999-12-25T16 --reason 'usable despite loss'; hourgate accept text 1999-12-31T20..1999-12-31T21 --reason"}},
		"checks hang": {"", func(s published.Source) {
			s.Hour(last-1, event.Pending)
			s.Hour(last, event.Pending)
		}, "2 hours without a verdict", []string{"no verdict for 20 minutes"}},
		"checks have just begun": {"", func(s published.Source) {
			s.Hour(last, event.Pending, func(m *wire.Manifest) { m.ReadyAt = time.Now() })
		}, "", nil},
		"an hour is overdue": {"", func(s published.Source) {
			s.Hour(last-3, event.Good)
			s.Gate(wire.OpenHour{Hour: last - 2, WaitsFor: []string{"host cp1"}})
		}, "1 overdue source", []string{"overdue true text 1999-12-31T21: overdue by 104 minutes: host cp1", "hourgate close text 1999-12-31T21 --reason overdue"}},
		"a manifest is damaged": {"", func(s published.Source) {
			s.Put(s.Names.Manifest(last-1, 1), "damaged")
			s.Hour(last, event.Bad)
		}, "1 bad hour, 1 damaged file", []string{"hourgate recheck text 1999-12-31T22 --reason 'damaged manifest'"}},
		"no loader has ever run": {hourly + "}", func(s published.Source) { s.Hour(last, event.Good) },
			"No instance runs the loaders", []string{"hourgate run --roles sinks"}},
		"the loaders died during a job": {hourly + ", timeout: 5m}", func(s published.Source) { s.Load("copy", s.Hour(last, event.Good), wire.LoadRunning) },
			"No instance runs the loaders", nil},
		"the loaders stopped during a long job": {hourly + "}", func(s published.Source) {
			s.Put(s.Names.LoadProgress(), wire.LoadProgress{First: map[string]hour.Hour{"copy": last}, AliveAt: time.Now().Add(-3 * time.Minute)})
			s.Load("copy", s.Hour(last, event.Good), wire.LoadRunning)
		}, "No instance runs the loaders", nil},
		"a long job runs, and a loader has just been added": {hourly + `}, {name: second, type: command, command: ["true"]}`, func(s published.Source) {
			s.Put(s.Names.LoadProgress(), wire.LoadProgress{
				First: map[string]hour.Hour{"copy": last, "second": last}, AliveAt: time.Now(), Added: map[string]time.Time{"second": time.Now()},
			})
			s.Load("copy", s.Hour(last, event.Good), wire.LoadRunning)
		}, "", nil},
		"a loader waits for one that will never load the hour": {hourly + `}, {name: second, type: command, command: ["true"], after: [copy]}`, func(s published.Source) {
			s.Put(s.Names.LoadProgress(), wire.LoadProgress{First: map[string]hour.Hour{"copy": last + 1, "second": last}})
			s.Hour(last, event.Good)
		}, "1 problem", []string{"loader second cannot run: it waits for copy, which does not load 1999-12-31T23", "hourgate rerun copy text 1999-12-31T23"}},
		"nobody withdraws a rejected hour": {hourly + "}", func(s published.Source) {
			s.Load("copy", s.Hour(last, event.Bad, published.Ruled(wire.Reject)), wire.LoadSucceeded)
		}, "No instance runs the loaders", nil},
		"a busy loader is behind": {hourly + "}", func(s published.Source) {
			s.Load("copy", s.Hour(last-1, event.Good), wire.LoadRunning)
			s.Hour(last, event.Good)
		}, "1 late load", []string{"slow-load false"}},
		"a failed loader holds another back": {hourly + `}, {name: second, type: command, command: ["true"], after: [copy]}`, func(s published.Source) {
			s.Load("copy", s.Hour(last, event.Good), wire.LoadFailed)
		}, "1 failed load", []string{"disk full", "hourgate rerun copy text 1999-12-31T23"}},
		"hours before a loader's first, and purged ones, are not owed": {hourly + "}", func(s published.Source) {
			s.Put(s.Names.LoadProgress(), wire.LoadProgress{First: map[string]hour.Hour{"copy": last}})
			s.Hour(last-1, event.Good)
			s.Hour(last, event.Good, func(m *wire.Manifest) { m.PurgedAt = time.Now() })
		}, "", nil},
		"since replaces the first hour": {hourly + ", since: 1999-12-31T22}", func(s published.Source) {
			s.Put(s.Names.LoadProgress(), wire.LoadProgress{First: map[string]hour.Hour{"copy": last}})
			wholeDay(s)
		}, "No instance runs the loaders", []string{"text 1999-12-31T22..1999-12-31T23:"}},
		"expired hours are not owed": {hourly + ", retention: 3h}", func(s published.Source) { wholeDay(s) },
			"No instance runs the loaders", []string{"3 loads left"}},
		"a day is not whole":  {daily + "}", func(s published.Source) { s.Hour(last, event.Good) }, "", nil},
		"a day is loaded":     {daily + "}", func(s published.Source) { s.Load("sum", wholeDay(s), wire.LoadSucceeded) }, "", nil},
		"a day's load failed": {daily + "}", func(s published.Source) { s.Load("sum", wholeDay(s), wire.LoadFailed) }, "1 failed load", []string{"hourgate rerun sum text 1999-12-31\n"}},
		"a loaded day got more files": {daily + "}", func(s published.Source) {
			s.Load("sum", wholeDay(s), wire.LoadSucceeded)
			s.Hour(last-9, event.Good, func(m *wire.Manifest) { m.Revision, m.Files = 2, append(m.Files, wire.File{Name: "late"}) })
		}, "No instance runs the loaders", []string{"1 load left"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cfg := configWith(t, "loaders: ["+c.loaders+"]")
				s := published.Source{T: t, Store: memstore.New("/data", time.Now), Names: layout.For(cfg.Name, &cfg.Sources[0])}
				s.Gate()
				c.write(s)
				items := Finder{Config: cfg}.Read(s.Store, cfg.Sources)
				if got := Headline(items); got != c.headline {
					t.Errorf("the headline is %q, want %q:\n%s", got, c.headline, spell(items))
				}
				for _, want := range c.says {
					if !strings.Contains(spell(items), want) {
						t.Errorf("no %q in:\n%s", want, spell(items))
					}
				}
				for _, item := range items {
					if len(item.Next) == 0 {
						t.Errorf("no next step for %s", item.Text)
					}
				}
			})
		})
	}
}

func TestOneCauseIsOneLine(t *testing.T) {
	f := Finder{Config: configWith(t, `webhooks: [{name: hook, url: "http://127.0.0.1:1"}]`)}
	live := Live{NoGroups: errors.New("no answer"), Undelivered: map[string]time.Time{"hook": time.Now().Add(-time.Hour)}}
	var items []Item
	for n := range 8 {
		live.Failing = append(live.Failing, fmt.Sprintf("source s%d, consumer: unable to dial: connection refused", n), fmt.Sprintf("source s%d, gate: write a%[1]d: disk full", n))
		items = append(items, f.Unreadable(fmt.Sprint("s", n), errors.New("permission denied")))
	}
	items = Merge(append(items, f.Instance(live)...))
	if got, want := Headline(items), "Kafka cannot be reached, storage is in trouble, 1 problem, 1 stalled webhook"; got != want || len(items) != 4 {
		t.Fatalf("got %q, want %q:\n%s", got, want, spell(items))
	}
	if kafka := items[0]; !strings.Contains(kafka.Text, "Kafka") || len(kafka.Details) != 9 {
		t.Errorf("got %+v, want a line about Kafka with every error beneath", kafka)
	}
}

func TestAShellReadsACommandAsItWasMeant(t *testing.T) {
	const host, file = `it's $(echo x) "a" ~b; #c`, "/etc/my settings/a&b.yaml"
	step := retire(report.CommandsFor(file), "text", host)[0]
	out, err := exec.Command("sh", "-c", `hourgate() { printf '%s\n' "$@"; }; `+step.Command).Output()
	if want := "retire\ntext\n" + host + "\n--config\n" + file + "\n"; err != nil || string(out) != want {
		t.Errorf("%s gives %q, %v; want %q", step.Command, out, err, want)
	}
	for _, odd := range []string{"", "--help", "cp*", "a\x1b[2J"} {
		if steps := retire(report.Commands{}, "text", odd); steps != nil {
			t.Errorf("the host %q gets the step %v", odd, steps)
		}
	}
}
