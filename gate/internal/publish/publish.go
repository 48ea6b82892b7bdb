// Package publish carries out the gate's plans in storage. Every step can be repeated, and every
// step that a later plan could contradict goes through the fence.
package publish

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/fence"
	"github.com/hourgate/hourgate/internal/layout"
	"github.com/hourgate/hourgate/internal/store"
	"github.com/hourgate/hourgate/internal/table"
	"github.com/hourgate/hourgate/internal/wire"
)

// Publisher writes for one owner of one source.
type Publisher struct {
	Store store.Store
	Fence *fence.Fence
	Names layout.Source
	Flags config.Flags
	// Shared says that another importer has files in the hours' folders.
	Shared bool
}

// StoredBook is a book's file.
type StoredBook struct {
	wire.V1
	Book *machine.Book `json:"book"`
}

// Apply does all of a plan but its events.
func (p Publisher) Apply(plan *machine.Plan) error {
	for h, book := range plan.Books {
		data, err := json.Marshal(StoredBook{Book: book})
		if err != nil {
			return fmt.Errorf("encode the book of %s: %w", h, err)
		}
		if err := p.Fence.Put(p.Names.Book(h), data); err != nil {
			return err
		}
	}
	for _, move := range plan.Quarantine {
		// No verdict rests on such a file's presence, so one that is gone must not stop the source.
		if err := p.move(move); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if plan.Publish == nil {
		return nil
	}
	steps := []func(*machine.Publication) error{p.lowerFlags, p.moveSegments, p.writeTables, p.writeManifest, p.raiseFlags}
	if !plan.Publish.Manifest.PurgedAt.IsZero() {
		steps = []func(*machine.Publication) error{p.writeManifest, p.purge}
	}
	for _, step := range steps {
		if err := step(plan.Publish); err != nil {
			return fmt.Errorf("publish %s, revision %d: %w", plan.Publish.Manifest.Hour, plan.Publish.Manifest.Revision, err)
		}
	}
	return nil
}

func (p Publisher) lowerFlags(pub *machine.Publication) error {
	for _, flag := range slices.Concat(p.Flags.Good, p.Flags.Checked) {
		if err := p.Fence.Remove(path.Join(p.Names.Raw(pub.Manifest.Hour), flag)); err != nil {
			return err
		}
	}
	return nil
}

func (p Publisher) moveSegments(pub *machine.Publication) error {
	if err := p.Store.MkdirAll(p.Names.Raw(pub.Manifest.Hour)); err != nil {
		return err
	}
	for _, move := range pub.Moves {
		if err := p.move(move); err != nil {
			return err
		}
	}
	return nil
}

// move needs no fence. A successor finishes this plan before any other, so that a paused owner
// finds the file gone.
func (p Publisher) move(move machine.Move) error {
	err := p.Store.Rename(move.From, move.To)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := p.Store.Stat(move.To); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := p.Store.Stat(move.From); err != nil {
		return fmt.Errorf("segment %s is neither in staging nor in place: %w", p.Store.URL(move.From), err)
	}
	if err := p.Store.MkdirAll(path.Dir(move.To)); err != nil {
		return err
	}
	return p.Store.Rename(move.From, move.To)
}

func (p Publisher) writeTables(pub *machine.Publication) error {
	h := pub.Manifest.Hour
	if pub.Figures != nil {
		hosts, err := table.Hosts(pub.Figures.Rows)
		if err != nil {
			return err
		}
		if err := p.Fence.Put(path.Join(p.Names.Stats(layout.HostTable, h), layout.TableFile), hosts); err != nil {
			return err
		}
		if err := p.Fence.Put(p.Names.Gaps(h), wire.Marshal(pub.Figures.Gaps)); err != nil {
			return err
		}
	}
	hourly, err := table.Hourly(pub.Manifest.Stats)
	if err != nil {
		return err
	}
	return p.Fence.Put(path.Join(p.Names.Stats(layout.HourlyTable, h), layout.TableFile), hourly)
}

func (p Publisher) writeManifest(pub *machine.Publication) error {
	return p.Fence.Put(p.Names.Manifest(pub.Manifest.Hour, pub.Manifest.Revision), wire.Marshal(pub.Manifest))
}

// report is the content of a checked flag.
type report struct {
	wire.V1
	Verdict event.Verdict `json:"verdict"`
	event.Data
	Cause wire.Cause `json:"cause"`
}

func (p Publisher) raiseFlags(pub *machine.Publication) error {
	m := pub.Manifest
	raise := func(flags []string, content []byte) error {
		for _, flag := range flags {
			if err := p.Fence.Put(path.Join(p.Names.Raw(m.Hour), flag), content); err != nil {
				return err
			}
		}
		return nil
	}
	if err := raise(p.Flags.Ready, nil); err != nil || m.Verdict() == event.Pending {
		return err
	}
	checked := wire.Marshal(report{Verdict: m.Verdict(), Data: m.Event(event.PartitionGood, m.CheckedAt).Data, Cause: m.Cause})
	if err := raise(p.Flags.Checked, checked); err != nil || m.Verdict() != event.Good {
		return err
	}
	return raise(p.Flags.Good, nil)
}
