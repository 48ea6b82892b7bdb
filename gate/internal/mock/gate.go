package mock

import (
	"encoding/json"

	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/wire"
)

// Gate drives a Machine as the real driver does, but runs none of the user's own checks: the caller
// answers Machine.Checking with Machine.Checked.
type Gate struct {
	// Machine is replaced by Restart.
	Machine *machine.Machine
	// Down stops the gate. Messages wait for it.
	Down bool
	// AfterPlan, if set, is called once a plan is carried out. It may Restart the gate.
	AfterPlan func(*machine.Plan) error
	// Checkpoint is the last one, with Options.Encode.
	Checkpoint []byte

	deployment *Deployment
	encode     bool
	topic      []*wire.Message // Those since the last checkpoint.
	taken      int
}

type checkpoint struct {
	State *machine.State `json:"state"`
	Plan  *machine.Plan  `json:"plan"`
}

// Send appends to the commits topic.
func (g *Gate) Send(m *wire.Message) { g.topic = append(g.topic, m) }

// Step takes the messages that wait, and carries out every plan that is due.
func (g *Gate) Step() error {
	for !g.Down {
		for g.taken < len(g.topic) {
			if err := g.take(g.topic[g.taken]); err != nil {
				return err
			}
			if g.taken++; g.topic[g.taken-1].Commit != nil && g.Machine.Crowded() {
				break
			}
		}
		g.Machine.Reached(int64(len(g.topic)-g.taken), g.deployment.Now)
		if err := g.settle(); err != nil || g.taken == len(g.topic) {
			return err
		}
	}
	return nil
}

func (g *Gate) take(m *wire.Message) error {
	if g.encode {
		records, err := kafka.Records(g.deployment.settings.Names.CommitsTopic(), m)
		parts := kafka.Assembler{}
		for i := 0; i < len(records) && err == nil; i++ {
			m, err = parts.Add(records[i])
		}
		if err != nil {
			return err
		}
	}
	return g.Machine.Take(m, g.deployment.Now)
}

func (g *Gate) settle() error {
	for {
		plan, err := g.Machine.Step(g.deployment.Now)
		if jobs := g.Machine.Rebuilds(); plan == nil && err == nil && len(jobs) > 0 {
			if err := g.rebuild(jobs[0]); err != nil {
				return err
			}
			continue
		}
		if plan == nil || err != nil {
			return err
		}
		if err := g.carryOut(plan); err != nil {
			return err
		}
		if g.AfterPlan != nil {
			if err := g.AfterPlan(plan); err != nil {
				return err
			}
		}
	}
}

func (g *Gate) rebuild(job *machine.Rebuild) error {
	book, err := g.deployment.World.rebuild(job)
	if err != nil {
		return err
	}
	return g.Machine.Rebuilt(job.Hour, book)
}

func (g *Gate) carryOut(plan *machine.Plan) (err error) {
	if g.encode {
		if g.Checkpoint, err = json.Marshal(checkpoint{g.Machine.State(), plan}); err != nil {
			return err
		}
	}
	clear(g.topic[:g.taken])
	g.topic, g.taken = g.topic[g.taken:], 0
	return g.deployment.World.apply(plan, g.Machine.Keeps)
}

// Restart replaces the Machine with one that has only the JSON of its state and books. With
// Options.Encode that is a crash: it goes back to the last checkpoint, and reads the messages since
// then again. Without, the old one saves first.
func (g *Gate) Restart() error {
	world, stored := g.deployment.World, checkpoint{}
	if !g.encode {
		if err := g.carryOut(g.Machine.Save()); err != nil {
			return err
		}
		if err := roundTrip(g.Machine.State(), &stored.State); err != nil {
			return err
		}
		books := world.books
		world.books = nil
		if err := roundTrip(books, &world.books); err != nil {
			return err
		}
	} else if g.Checkpoint != nil {
		if err := json.Unmarshal(g.Checkpoint, &stored); err != nil {
			return err
		}
	}
	g.Machine, g.taken = machine.New(g.deployment.settings, stored.State, world), 0
	return nil
}

func roundTrip(from, into any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
