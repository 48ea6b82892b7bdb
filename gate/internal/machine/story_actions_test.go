package machine_test

import (
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/mock"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

func (s *story) set(l line) { s.settings = append(s.settings, l.rest) }

func (s *story) start(l line) {
	source := strings.Join(append([]string{"name: text", "topics: [web]"}, s.settings...), ", ")
	c, err := config.Parse("story", []byte("{name: story, kafka: {brokers: ['unused:9092']}, storage: {root: /unused}, sources: [{"+source+"}]}"))
	must(s.t, err)
	s.Deployment, err = mock.New(mock.Options{
		Source: &c.Sources[0], Start: l.time(), Crashes: s.restarts, Replay: slices.Contains(l.words, "replay"),
		Partitions: option(l, "partitions", strconv.Atoi, 3), FirstOffset: int64(option(l, "offset", strconv.Atoi, 0)),
	})
	must(s.t, err)
}

func (s *story) run(l line) {
	until, step := l.time(), option(l, "step", time.ParseDuration, time.Second)
	for s.Now.Before(until) {
		by := min(step, until.Sub(s.Now))
		s.produce(s.Now.Add(by))
		must(s.t, s.Advance(by))
	}
	s.sayEvents(option(l, "only", asText, ""))
}

func (s *story) crash(line) { must(s.t, errors.Join(s.Gate.Restart(), s.Gate.Step())) }

func (s *story) gate(l line) { s.Gate.Down = l.rest == "down" }

func (s *story) partition(l line) {
	if l.rest == "add" {
		s.AddPartition()
		return
	}
	for _, p := range s.partitions(l.words[0]) {
		p.Budget = option(l.copy(), "budget", strconv.Atoi, p.Budget)
		for _, word := range l.words[1:] {
			switch word {
			case "pause":
				p.Paused = true
			case "unreachable":
				p.Unreachable = true
			case "resume":
				p.Paused, p.Unreachable = false, false
			case "restart":
				p.Restart()
			case "expire":
				p.Expire()
			case "marker":
				p.AppendMarker()
			default:
				s.t.Fatalf("a partition cannot %s", word)
			}
		}
	}
	delete(l.options, "budget")
}

// partitions reads "all" or a list such as 0,2.
func (s *story) partitions(list string) (partitions []*mock.Partition) {
	if list == "all" {
		return s.Partitions
	}
	for text := range strings.SplitSeq(list, ",") {
		n, err := strconv.Atoi(text)
		must(s.t, err)
		partitions = append(partitions, s.Partitions[n])
	}
	return partitions
}

func (s *story) vanish(line) {
	staged, err := s.Store.List(s.Names.Staging())
	must(s.t, err)
	must(s.t, s.Store.RemoveAll(path.Join(s.Names.Staging(), staged[0].Name())))
}

func (s *story) importer(l line) {
	s.Kafka.ImporterErr = nil
	switch l.words[0] {
	case "unreadable":
		s.Kafka.ImporterErr = errors.New("the importer's offsets cannot be read")
	case "file":
		at, err := asTime(l.words[1])
		must(s.t, err)
		s.importerFiles++
		must(s.t, s.Store.MkdirAll(s.Names.Raw(hour.Of(at))))
		must(s.t, store.WriteFile(s.Store, path.Join(s.Names.Raw(hour.Of(at)), strconv.Itoa(s.importerFiles)), []byte("\n")))
	default:
		but := option(l, "but", strconv.Atoi, 0)
		for _, p := range s.partitions(l.words[0]) {
			p.Import(int64(but))
		}
	}
}

func (s *story) history(l line) {
	_, err := s.MergeHistory(map[hour.Hour]event.Stats{l.hour(): {
		CountUnique: int64(option(l, "records", strconv.Atoi, 0)), PercentMissing: float64(option(l, "percent_missing", strconv.Atoi, 0)),
	}})
	must(s.t, err)
}

func (s *story) answer(l line) {
	revision, result := option(l, "revision", strconv.Atoi, s.manifest(l).Revision), event.Check{
		Name: l.words[1], Status: event.Status(l.words[2]), Value: float64(option(l, "value", strconv.Atoi, 0)), Message: strings.Join(l.words[3:], " "),
	}
	if m := s.Gate.Checking()[l.hour()]; m != nil && m.Revision == revision {
		s.Gate.Answer(m.Hour, []event.Check{result})
	}
	s.settle()
}

func (s *story) command(l line) {
	s.commands++
	c := &wire.Command{ID: strconv.Itoa(s.commands), Cause: wire.Cause{Kind: wire.CauseKind(l.verb), By: "oncall", Reason: strings.Join(l.words[1:], " ")}}
	if c.Kind == wire.Retire {
		c.Host = l.words[0]
	} else {
		c.Hour = l.hour()
	}
	s.Kafka.Send(&wire.Message{Command: c})
	s.settle()
	outcomes := s.Gate.Machine().Status(s.Now).Outcomes
	switch at := slices.IndexFunc(outcomes, func(o wire.Outcome) bool { return o.ID == c.ID }); {
	case at < 0:
		s.say("queued")
	case outcomes[at].Refusal != "":
		s.say("refused: %s", outcomes[at].Refusal)
	}
}

func (s *story) settle() {
	must(s.t, s.Gate.Step())
	s.sayEvents("")
}
