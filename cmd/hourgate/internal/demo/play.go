package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/feed"
	"github.com/hourgate/hourgate/internal/ops/report"
	"github.com/hourgate/hourgate/internal/record/traffic"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/wire"
)

const (
	hosts = 20
	rate  = 5
	// overrun is how far traffic runs past an hour's end.
	overrun = 17 * time.Minute
	// patience is the timeout for one step of a scene.
	patience = 90 * time.Second
)

type player struct {
	env       *role.Env
	out       io.Writer // The story.
	events    io.Writer // Events as they are.
	first     hour.Hour
	fleet     *traffic.Generator
	topic     *feed.Topic
	nextEvent int64
}

// newPlayer assigns consecutive hours to the scenes, ending as near to the present as possible.
func newPlayer(ctx context.Context, env *role.Env, o Options) (p *player, err error) {
	p = &player{env: env, out: o.Out, events: io.Discard, first: hour.Of(time.Now().Add(-overrun)) - hour.Hour(len(scenes))}
	if o.JSON {
		p.out, p.events = p.events, p.out
	}
	if p.fleet, err = traffic.New(plan(p.first)); err != nil {
		return nil, err
	}
	p.topic, err = feed.ToTopic(ctx, env.Kafka, topic)
	return p, err
}

// plan describes the demo's traffic. It has no process ids, since a restart is harder to detect without them.
func plan(first hour.Hour) traffic.Plan {
	p := traffic.Plan{Seed: 1, Start: first.Time(), Duration: traffic.MaxDuration, Hosts: hosts, Rate: rate, NoProcessID: true}
	for i, s := range scenes {
		if f, start := s.fault, (first + hour.Hour(i)).Time(); f.Kind != "" {
			if f.From = start.Add(s.from); s.until > 0 {
				f.Until = start.Add(s.until)
			}
			p.Faults = append(p.Faults, f)
		}
	}
	return p
}

func (p *player) play(ctx context.Context) error {
	show.Line(p.out, "%d simulated web caches log to topic %s, on an embedded broker.", hosts, topic)
	for i, s := range scenes {
		h := p.first + hour.Hour(i)
		fmt.Fprintf(p.out, "\n%d. %s\n\n", i+1, s.title)
		for _, step := range s.steps {
			ctx, cancel := context.WithTimeout(ctx, patience)
			err := step(ctx, p, h)
			if cancel(); err != nil {
				return fmt.Errorf("demo hour %s: %w", h, err)
			}
		}
	}
	fmt.Fprint(p.out, "\nWhere the files are\n\n")
	show.Line(p.out, "  raw         %s", p.env.Store.URL(p.env.Names.Raw(p.first)))
	show.Line(p.out, "  refined     %s", p.env.Store.URL(p.env.Names.InTable(layout.RefinedTable, p.first)))
	show.Line(p.out, "  statistics  %s", p.env.Store.URL(p.env.Names.Stats(layout.HourlyTable, p.first)))
	fmt.Fprintln(p.out)
	return nil
}

// live sends traffic as the wall clock goes, and prints its events, until the context ends.
func (p *player) live(ctx context.Context) error {
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return p.printEvents(running, func(event.Event) error { return nil }) })
	group.Go(func() error {
		for record := range p.fleet.Records() {
			select {
			case <-running.Done():
				return running.Err()
			case <-time.After(time.Until(record.Delivered)):
			}
			if err := p.topic.Send(running, record.Value); err != nil {
				return err
			}
		}
		return nil
	})
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

func (p *player) sendUntil(ctx context.Context, end time.Time) error {
	for record := range p.fleet.Records() {
		if err := p.topic.Send(ctx, record.Value); err != nil {
			return err
		}
		if !record.Delivered.Before(end) {
			break
		}
	}
	return p.topic.Flush(ctx)
}

func (p *player) report(h hour.Hour) (*report.Source, error) {
	return report.NewReader(p.env.Config, p.env.Source, p.env.Store).One(h)
}

// printEvents goes on from the last one printed, until visit returns an error.
func (p *player) printEvents(ctx context.Context, visit func(event.Event) error) error {
	return p.env.Kafka.Follow(ctx, p.env.Names.EventsTopic(), wire.Position{Offset: p.nextEvent}, func(offset int64, value []byte) error {
		var e event.Event
		if err := json.Unmarshal(value, &e); err != nil {
			return err
		}
		p.nextEvent = offset + 1
		fmt.Fprintln(p.out, "event:", show.Event(e))
		fmt.Fprintf(p.events, "%s\n", value)
		return visit(e)
	})
}
