package mock

import (
	"context"
	"log/slog"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/driver"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// Gate runs the real driver. The caller stands in for the user's own checks, with Checking and Answer.
type Gate struct {
	*driver.Driver
	// Down stops the gate. Messages wait for it.
	Down bool
	// OnPublish, if set, is called with each revision once it is in storage.
	OnPublish func(*wire.Manifest)

	deployment *Deployment
	ctx        context.Context
	stop       context.CancelFunc
	again      bool // Something has happened that another turn must see.
	checks     map[hour.Hour]ownCheck
	paused     chan struct{} // Told when work beside the driver has ended, or waits for an answer.
}

type ownCheck struct {
	manifest *wire.Manifest
	answer   chan []event.Check
}

// Step takes the messages that wait, and carries out every plan that is due.
func (g *Gate) Step() error {
	for g.again = !g.Down; g.again; {
		g.again = false
		if err := g.Turn(g.ctx); err != nil {
			return err
		}
		if g.ctx.Err() != nil {
			if err := g.Restart(); err != nil {
				return err
			}
		}
		g.again = g.again || g.deployment.Kafka.unread() > 0
	}
	return nil
}

// Restart is a crash. A new driver goes on from the last checkpoint, and reads the messages since then again.
func (g *Gate) Restart() (err error) {
	d := g.deployment
	if g.Driver != nil {
		g.Close()
		for h := range g.checks {
			g.Answer(h, nil)
		}
	}
	g.ctx, g.stop = context.WithCancel(context.Background())
	g.again = true
	g.Driver, err = driver.Open(g.ctx, driver.Options{
		Settings: d.settings, Catalog: d.Catalog, Kafka: d.Kafka, Log: slog.New(slog.DiscardHandler), Observer: observer{g},
		Now: func() time.Time { return d.Now }, Go: g.runUntilPaused, OwnChecks: g.awaitAnswer,
	})
	return err
}

// runUntilPaused lets only one goroutine run at a time, so that a deployment always does the same.
func (g *Gate) runUntilPaused(work func()) {
	go func() {
		work()
		g.paused <- struct{}{}
	}()
	<-g.paused
	g.again = true
}

func (g *Gate) awaitAnswer(_ context.Context, m *wire.Manifest) []event.Check {
	c := ownCheck{manifest: m, answer: make(chan []event.Check)}
	g.checks[m.Hour] = c
	g.paused <- struct{}{}
	return <-c.answer
}

// Checking returns the revisions whose own checks have started, by hour.
func (g *Gate) Checking() map[hour.Hour]*wire.Manifest {
	revisions := map[hour.Hour]*wire.Manifest{}
	for h, c := range g.checks {
		revisions[h] = c.manifest
	}
	return revisions
}

// Answer ends the own checks of one of those hours.
func (g *Gate) Answer(h hour.Hour, results []event.Check) {
	c := g.checks[h]
	delete(g.checks, h)
	c.answer <- results
	<-g.paused
}

type observer struct{ *Gate }

func (observer) Status(*wire.Status) {}

func (o observer) Published(m *wire.Manifest) {
	if o.OnPublish != nil {
		o.OnPublish(m)
	}
}

func (observer) Dropped(int64) {}

// Quarantined is called after every plan.
func (o observer) Quarantined(int64) {
	if o.deployment.Kafka.forgetRead(); o.deployment.crashes {
		o.stop()
	}
}
