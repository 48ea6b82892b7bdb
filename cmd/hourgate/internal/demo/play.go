package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/feed"
	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/layout"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/traffic"
)

const (
	hosts = 20
	rate  = 5
	// overrun is how far traffic runs past an hour's end: beyond max_wait, so that holes are given up.
	overrun = 3 * time.Minute
	// patience bounds one scene.
	patience = 90 * time.Second
)

type player struct {
	env       *role.Env
	out       io.Writer
	fleet     *traffic.Generator
	topic     *feed.Topic
	nextEvent int64
}

// play gives each scene an hour, the last of them as recent as can be.
func play(ctx context.Context, env *role.Env, out io.Writer) (err error) {
	first := hour.Of(time.Now().Add(-overrun)) - hour.Hour(len(scenes))
	p := &player{env: env, out: out}
	if p.fleet, err = traffic.New(plan(first)); err != nil {
		return err
	}
	if p.topic, err = feed.ToTopic(ctx, env.Kafka, topic); err != nil {
		return err
	}
	defer p.topic.Close()
	show.Line(out, "%d simulated web caches log to topic %s, on an embedded broker.", hosts, topic)
	for i, s := range scenes {
		h := first + hour.Hour(i)
		fmt.Fprintf(out, "\n%d. %s\n\n", i+1, s.title)
		if err := p.scene(ctx, s, h); err != nil {
			return fmt.Errorf("demo hour %s: %w", h, err)
		}
	}
	fmt.Fprint(out, "\nWhere the files are\n\n")
	show.Line(out, "  raw         %s", env.Store.URL(env.Names.Raw(first)))
	show.Line(out, "  refined     %s", env.Store.URL(env.Names.InTable(layout.RefinedTable, first)))
	show.Line(out, "  statistics  %s", env.Store.URL(env.Names.Stats(layout.HourlyTable, first)))
	fmt.Fprintln(out)
	return nil
}

func plan(first hour.Hour) traffic.Plan {
	p := traffic.Plan{Seed: 1, Start: first.Time(), Duration: time.Duration(len(scenes))*time.Hour + overrun, Hosts: hosts, Rate: rate}
	for i, s := range scenes {
		for _, f := range s.faults {
			// A hole just after an hour's end would hold that hour open too.
			h := first + hour.Hour(i)
			f.From, f.Until = h.Time().Add(overrun), (h + 1).Time()
			p.Faults = append(p.Faults, f)
		}
	}
	return p
}

func (p *player) scene(ctx context.Context, s scene, h hour.Hour) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := p.sendUntil(ctx, (h + 1).Time().Add(overrun)); err != nil {
		return err
	}
	if err := p.await(ctx, h, s.ends); err != nil {
		return fmt.Errorf("wait for %s: %w", s.ends, err)
	}
	report, err := show.NewReader(p.env.Config, p.env.Source, p.env.Store).One(h)
	if err != nil {
		return err
	}
	fmt.Fprintln(p.out)
	show.Details(p.out, report)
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

// await prints events until the hour has come to its end.
func (p *player) await(ctx context.Context, h hour.Hour, want event.Type) error {
	arrived := errors.New("arrived")
	from := kafka.EventsFrom{Offset: p.nextEvent, Follow: true}
	err := p.env.Kafka.Events(ctx, p.env.Names.EventsTopic(), from, func(offset int64, value []byte) error {
		var e event.Event
		if err := json.Unmarshal(value, &e); err != nil {
			return err
		}
		p.nextEvent = offset + 1
		fmt.Fprintln(p.out, "event:", show.Event(e))
		switch {
		case e.Subject != h.String():
		case e.Type == want:
			return arrived
		case e.Type != event.PartitionReady && e.Type != event.PartitionGood:
			return fmt.Errorf("got %s", e.Type)
		}
		return nil
	})
	if errors.Is(err, arrived) {
		return nil
	}
	return err
}
