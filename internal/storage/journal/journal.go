// Package journal makes a change in storage, and the events that tell of it, one step that survives a crash.
//
// An owner first stores an entry through its fence. That is the moment of decision: a deposed owner cannot
// do it. It then applies the change, and announces the events last. A new owner finishes the entry that it
// finds before it makes another, so applying a change twice must be harmless.
package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/storage/fence"
	"github.com/hourgate/hourgate/internal/storage/store"
)

// Announcer writes numbered batches of events exactly once. kafka.Announcer is the real one.
type Announcer interface {
	Announce(ctx context.Context, number, offset int64, events []event.Event) error
	Announced(ctx context.Context, number int64, events []event.Event) (bool, error)
	Last() int64
	Close()
}

// Entry is a change, which is stored as JSON.
type Entry interface {
	// Batch returns the entry's events and their number, which grows from entry to entry and is 0 if the entry
	// is not whole. The offset is how far the owner has read its commits topic.
	Batch() (number, offset int64, events []event.Event)
}

// Journal belongs to one owner, and one goroutine uses it. After an error the owner must start again from Last.
type Journal struct {
	Announcer
	Store store.Store
	Fence fence.Fence
	// Copies names the files that each hold the last entry. All are written before it is applied.
	Copies []string
	Log    *slog.Logger
}

// Last returns the latest entry that can be read, or nil. No earlier owner can store another after that.
func Last[E Entry](j *Journal) (last *E, err error) {
	var highest int64
	for _, name := range j.Copies {
		if err := j.Fence.Seize(name); err != nil {
			return nil, err
		}
		entry, err := store.Load[E](j.Store, name)
		switch {
		case errors.Is(err, store.ErrDamaged):
			j.Log.Warn("a journal file is damaged, and will be written again", "file", j.Store.URL(name))
		case err != nil:
			return nil, err
		case entry != nil:
			if number, _, _ := (*entry).Batch(); number > highest {
				last, highest = entry, number
			}
		}
	}
	return last, nil
}

// Record stores an entry, applies it and announces it.
func (j *Journal) Record(ctx context.Context, e Entry, apply func() error) error {
	if err := j.Decide(e); err != nil {
		return err
	}
	return j.finish(ctx, e, apply)
}

// Resume finishes an earlier owner's entry. One that was announced is not applied again, since that could
// undo for a moment what subscribers have been told of.
func (j *Journal) Resume(ctx context.Context, e Entry, apply func() error) error {
	if err := j.Decide(e); err != nil { // A copy may be behind, or lost.
		return err
	}
	if number, _, events := e.Batch(); len(events) > 0 {
		if announced, err := j.Announced(ctx, number, events); announced || err != nil {
			return err
		}
	}
	return j.finish(ctx, e, apply)
}

// Decide stores an entry. Call it directly only from apply, if that has changed the entry.
func (j *Journal) Decide(e Entry) error {
	data, err := json.Marshal(e)
	if err != nil {
		return fmt.Errorf("encode %s: %w", j.Copies[0], err)
	}
	for _, name := range j.Copies {
		if err := j.Fence.Decide(name, data); err != nil {
			return err
		}
	}
	return nil
}

func (j *Journal) finish(ctx context.Context, e Entry, apply func() error) error {
	if err := apply(); err != nil {
		return err
	}
	number, offset, events := e.Batch()
	return j.Announce(ctx, number, offset, events)
}
