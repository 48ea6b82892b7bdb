// Package operator sends an operator's command to a source's gate or loaders, and waits for what comes of it.
package operator

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

const pollEvery = 200 * time.Millisecond

// Gate is the way to one source's gate: Kafka there, storage back.
type Gate struct {
	Kafka   config.Kafka
	Source  *config.Source
	Catalog catalog.Catalog
}

// Do returns the revision that a command made, if any, once that has its verdict and flags.
// Every error says whether the command may still take effect.
func (g Gate) Do(ctx context.Context, c wire.Command, timeout time.Duration) (*wire.Manifest, error) {
	c.ID = cmp.Or(c.ID, rand.Text())
	if c.Kind == wire.Accept { // It must not excuse what goes wrong while it waits in the queue.
		latest, err := g.Catalog.Latest(c.Hour)
		if err != nil {
			return nil, fmt.Errorf("%w; the command is not queued", err)
		}
		if latest != nil {
			c.Seen = latest.Revision
		}
	}
	if err := g.requireGate(); err != nil {
		return nil, fmt.Errorf("%w; the command is not queued", err)
	}
	if err := send(ctx, g.Kafka, g.Catalog.Names, c); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("waited %s", timeout))
	defer cancel()
	outcome, err := g.outcome(ctx, c.ID)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the gate has not answered (%w); the command is still queued, and takes effect when a gate gets to it", err)
	case outcome.Refusal != "":
		return nil, fmt.Errorf("the gate refused: %s; the command is not queued", outcome.Refusal)
	case outcome.Revision == 0:
		return nil, nil
	}
	var m *wire.Manifest
	err = poll(ctx, func() (done bool, err error) {
		if m, err = g.Catalog.Manifest(c.Hour, outcome.Revision); m == nil {
			return false, err
		}
		return g.Catalog.Settled(m, g.Source.Flags)
	})
	if err != nil {
		return nil, fmt.Errorf("the command made revision %d, which has no verdict yet (%w); follow it with: hourgate status %s %s",
			outcome.Revision, err, g.Source.Name, c.Hour)
	}
	return m, nil
}

func send(ctx context.Context, brokers config.Kafka, names layout.Source, c wire.Command) error {
	cluster, err := kafka.Connect(ctx, brokers)
	if err != nil {
		return fmt.Errorf("%w; the command is not queued", err)
	}
	defer cluster.Close()
	if err := cluster.Tell(ctx, names.CommitsTopic(), &wire.Message{Command: &c}); err != nil {
		return fmt.Errorf("%w; the command may or may not be queued", err)
	}
	return nil
}

// requireGate refuses when no gate is at work. A command that waited for one could be applied to other
// files than those that the operator saw.
func (g Gate) requireGate() error {
	switch status, err := g.Catalog.Status(); {
	case err != nil:
		return err
	case status == nil:
		return fmt.Errorf("no gate is at work on source %s: none has written a status in %s", g.Source.Name, g.Catalog.Store.URL("."))
	case catalog.Stale(status):
		return fmt.Errorf("no gate is at work on source %s: its status dates from %s", g.Source.Name, words.Second(status.UpdatedAt.Unix()))
	}
	return nil
}

func (g Gate) outcome(ctx context.Context, id string) (outcome wire.Outcome, err error) {
	var problems []string
	err = poll(ctx, func() (bool, error) {
		status, err := g.Catalog.Status()
		if status == nil {
			return false, err
		}
		problems = status.Problems
		at := slices.IndexFunc(status.Outcomes, func(o wire.Outcome) bool { return o.ID == id })
		if at >= 0 {
			outcome = status.Outcomes[at]
		}
		return at >= 0, nil
	})
	if err != nil && len(problems) > 0 {
		err = fmt.Errorf("%w; %s", err, strings.Join(problems, "; "))
	}
	return outcome, err
}

// poll outlasts errors, since a file may be replaced while it is read.
func poll(ctx context.Context, try func() (done bool, err error)) error {
	for {
		done, err := try()
		if done {
			return nil
		}
		select {
		case <-time.After(pollEvery):
			continue
		case <-ctx.Done():
		}
		if err != nil {
			return err
		} else if errors.Is(ctx.Err(), context.Canceled) {
			return errors.New("interrupted") // Not ctx's error, which would hide the rest of the message.
		}
		return context.Cause(ctx)
	}
}
