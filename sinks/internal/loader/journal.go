package loader

import (
	"context"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/storage/fence"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/wire"
)

// journal changes a receipt and announces the change as one step: storing the entry decides both.
// Every change passes through it, so the stored entry is the latest, and repeating it is harmless.
type journal struct {
	names     layout.Source
	fence     fence.Fence
	announcer *kafka.Announcer
	number    int64
}

type entry struct {
	wire.V1
	Number  int64         `json:"number"`
	Receipt wire.Receipt  `json:"receipt"`
	Events  []event.Event `json:"events,omitempty"`
}

// Sinks read nothing from the commits topic, so their group's offset there stands still.
const commitsOffset = 0

// openJournal finishes the last owner's entry.
func openJournal(ctx context.Context, env *role.Env, f fence.Fence) (*journal, error) {
	announcer, err := env.Kafka.NewAnnouncer(ctx, env.Names, role.Sinks)
	if err != nil {
		return nil, err
	}
	j := &journal{names: env.Names, fence: f, announcer: announcer}
	// Without its last entry, the journal loses at most that entry's events: a receipt that was not
	// updated has its hour loaded again.
	j.number = max(announcer.Last(), 0)
	last, _, err := load[entry](env, env.Names.LoadJournal())
	if last != nil {
		j.number = max(j.number, last.Number)
		if err = j.putReceipt(&last.Receipt); err == nil {
			err = announcer.Resume(ctx, last.Number, commitsOffset, last.Events)
		}
	}
	if err != nil {
		j.close()
		return nil, err
	}
	return j, nil
}

func (j *journal) record(ctx context.Context, r *wire.Receipt, events ...event.Event) error {
	// With the clock, numbers stay above Kafka's mark even if storage is restored from a backup.
	j.number = max(j.number+1, time.Now().UnixMilli())
	if err := j.fence.Write(j.names.LoadJournal(), wire.Marshal(entry{Number: j.number, Receipt: *r, Events: events})); err != nil {
		return err
	}
	if err := j.putReceipt(r); err != nil {
		return err
	}
	return j.announcer.Announce(ctx, j.number, commitsOffset, events)
}

func (j *journal) putReceipt(r *wire.Receipt) error {
	return j.fence.Write(j.names.Receipt(r.Loader, r.Hour), wire.Marshal(r))
}

func (j *journal) close() { j.announcer.Close() }
