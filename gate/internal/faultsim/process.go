package main

import (
	"errors"
	"strings"

	"github.com/hourgate/hourgate/gate/internal/driver"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/wire"
)

var (
	errKilled  = errors.New("the process was killed")
	errTimeout = errors.New("the call timed out")
)

// process is one life of an instance. Every call that it makes to storage or Kafka goes through call.
type process struct {
	*world
	name     string
	settings settings
	source   *config.Source
	origin   wire.Origin

	ready, dead, paused bool
	workers             map[*partition]*worker
	anyTime             int64 // The time of some partition, for one that has none of its own yet.

	gate       *driver.Driver
	reader     *commitsReader // Nil until the gate has finished the last owner's plan.
	background []func()
	// turn is when the gate last began to open or to take a turn. It cannot know what happened since.
	turn moment
}

func (p *process) running() bool { return p != nil && p.ready && !p.dead && !p.paused }

// trap is a fault that waits for a call. After a call that matches its trigger, it lets some more calls pass,
// and then strikes.
type trap struct {
	trigger string
	calls   int
	// after says that the call takes effect first.
	after bool
	// strike returns the error for the call, if any.
	strike func(p *process, call string) error
}

func (p *process) call(verb, name string, do func() error) error {
	if p.dead {
		return errKilled
	}
	t := p.sprung(name)
	if t == nil {
		return do()
	}
	if t.after {
		err := do()
		return errors.Join(t.strike(p, "after "+verb+" "+short(name)), err)
	}
	if err := t.strike(p, "before "+verb+" "+short(name)); err != nil {
		return err
	}
	return do()
}

// sprung counts a call against the oldest trap, and returns the trap if it should strike now.
func (w *world) sprung(name string) *trap {
	if len(w.traps) == 0 || !strings.Contains(name, w.traps[0].trigger) {
		return nil
	}
	t := w.traps[0]
	if t.trigger, t.calls = "", t.calls-1; t.calls >= 0 {
		return nil
	}
	w.traps = w.traps[1:]
	return t
}

func crash(p *process, call string) error {
	p.log("%s is killed %s", p.name, call)
	p.dead = true
	return errKilled
}

func timeOut(p *process, call string) error {
	p.log("%s gets a timeout %s", p.name, call)
	return errTimeout
}

// pause runs the rest of the world from inside the call, which then goes on as if nothing had happened.
func pause(p *process, call string) error {
	p.log("%s is paused %s", p.name, call)
	p.paused = true
	for until := p.second() + pick[int64](p.faults, 1, 3, 10, 30, 70)*minute; p.second() < min(until, p.fleet.trouble.to); {
		p.tick()
	}
	if p.paused = false; p.dead {
		return errKilled
	}
	p.log("%s wakes", p.name)
	return nil
}

// short abbreviates a name for the trace, by removing the common prefix and any random part.
func short(name string) string {
	if strings.Contains(name, "/owners/") {
		return "(in the fence)"
	}
	if strings.Contains(name, "/scratch/") {
		return "(in scratch)"
	}
	return strings.TrimPrefix(name, "_hourgate/sources/"+sourceName+"/")
}
