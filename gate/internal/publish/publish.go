// Package publish carries out the gate's plans in storage. Every step can be repeated, and every
// step that a later plan could contradict goes through the fence.
package publish

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/storage/fence"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/storage/table"
	"github.com/hourgate/hourgate/internal/wire"
)

// Publisher writes for one owner of one source.
type Publisher struct {
	Store store.Store
	Fence fence.Fence
	Names layout.Source
	// Flags stands in for those of a plan that names none.
	Flags config.Flags
	// Shared says that another importer has files in the hours' folders.
	Shared bool
}

// StoredBook is a book's file.
type StoredBook struct {
	wire.V1
	Book *machine.Book `json:"book"`
}

// Place does the first half of a plan: it stores the books, lowers the hour's flags and moves the files.
func (p Publisher) Place(plan *machine.Plan) error {
	for h, book := range plan.Books {
		data, err := json.Marshal(StoredBook{Book: book})
		if err != nil {
			return fmt.Errorf("encode the book of %s: %w", h, err)
		}
		if err := p.Fence.Write(p.Names.Book(h), data); err != nil {
			return err
		}
	}
	for _, move := range plan.Quarantine {
		if err := p.move(move); err != nil {
			return err
		}
	}
	if plan.Publish == nil || !plan.Publish.Manifest.PurgedAt.IsZero() {
		return nil
	}
	return do(plan.Publish, p.lowerFlags, p.moveSegments)
}

// Declare does the second half: it writes the tables and the manifest, and raises the flags.
func (p Publisher) Declare(plan *machine.Plan) error {
	switch {
	case plan.Publish == nil:
		return nil
	case !plan.Publish.Manifest.PurgedAt.IsZero():
		return do(plan.Publish, p.writeManifest, p.purge)
	}
	return do(plan.Publish, p.writeTables, p.writeManifest, p.raiseFlags)
}

func do(pub *machine.Publication, steps ...func(*machine.Publication) error) error {
	for _, step := range steps {
		if err := step(pub); err != nil {
			return fmt.Errorf("publish %s, revision %d: %w", pub.Manifest.Hour, pub.Manifest.Revision, err)
		}
	}
	return nil
}

func (p Publisher) flagsOf(pub *machine.Publication) config.Flags {
	return *cmp.Or(pub.Flags, &p.Flags)
}

// verdictFlags returns all that may stand on the hour, under any configuration, the good ones first.
func (p Publisher) verdictFlags(pub *machine.Publication) []string {
	flags := p.flagsOf(pub)
	former := slices.DeleteFunc(slices.Clone(pub.Manifest.Flags), func(name string) bool {
		return slices.Contains(flags.Good, name) || slices.Contains(flags.Checked, name)
	})
	return slices.Concat(flags.Good, former, flags.Checked)
}

func (p Publisher) lowerFlags(pub *machine.Publication) error {
	for _, flag := range p.verdictFlags(pub) {
		if err := p.Fence.Delete(path.Join(p.Names.Raw(pub.Manifest.Hour), flag)); err != nil {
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

func (p Publisher) move(move machine.Move) error { return p.Fence.Place(move.From, move.To) }

func (p Publisher) writeTables(pub *machine.Publication) error {
	h := pub.Manifest.Hour
	if pub.Figures != nil {
		hosts, err := table.Hosts(pub.Figures.Rows)
		if err != nil {
			return err
		}
		if err := p.Fence.Write(path.Join(p.Names.Stats(layout.HostTable, h), layout.TableFile), hosts); err != nil {
			return err
		}
		if err := p.Fence.Write(p.Names.Gaps(h), wire.Marshal(pub.Figures.Gaps)); err != nil {
			return err
		}
	}
	hourly, err := table.Hourly(pub.Manifest.Stats)
	if err != nil {
		return err
	}
	return p.Fence.Write(path.Join(p.Names.Stats(layout.HourlyTable, h), layout.TableFile), hourly)
}

func (p Publisher) writeManifest(pub *machine.Publication) error {
	return p.Fence.Write(p.Names.Manifest(pub.Manifest.Hour, pub.Manifest.Revision), wire.Marshal(pub.Manifest))
}

// report is the content of a checked flag.
type report struct {
	wire.V1
	Verdict event.Verdict `json:"verdict"`
	event.Data
	Cause wire.Cause `json:"cause"`
}

func (p Publisher) raiseFlags(pub *machine.Publication) error {
	m, names := pub.Manifest, p.flagsOf(pub)
	raise := func(flags []string, content []byte) error {
		for _, flag := range flags {
			if err := p.Fence.Write(path.Join(p.Names.Raw(m.Hour), flag), content); err != nil {
				return err
			}
		}
		return nil
	}
	if err := raise(names.Ready, nil); err != nil || m.Verdict() == event.Pending {
		return err
	}
	checked := wire.Marshal(report{Verdict: m.Verdict(), Data: m.Event(event.PartitionGood, m.CheckedAt).Data, Cause: m.Cause})
	if err := raise(names.Checked, checked); err != nil || m.Verdict() != event.Good {
		return err
	}
	return raise(names.Good, nil)
}
