package machine

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// followed is an hour's messages that another importer is to land, and that no manifest counts yet.
type followed struct {
	Messages int64 `json:"messages"`
	// Highest has the last of them in each partition.
	Highest []wire.Cursor `json:"highest"`
}

func (f *followed) add(file wire.File) {
	f.Messages += file.Records
	o := file.Offsets
	f.Highest = append(slices.DeleteFunc(f.Highest, func(c wire.Cursor) bool { return c.Partition == o.Partition }),
		wire.Cursor{Partition: o.Partition, Position: wire.Position{Epoch: o.Epoch, Offset: o.Last}})
	slices.SortFunc(f.Highest, func(a, b wire.Cursor) int { return a.Compare(b.Partition) })
}

// importerView is the last answer of World.Landed.
type importerView struct {
	landed  map[wire.Partition]wire.Landed
	err     error
	askedAt time.Time
}

func (m *Machine) askImporter(now time.Time) {
	if m.Source.Follow != nil && now.Sub(m.importer.askedAt) >= min(5*time.Second, m.Source.Readiness.IdleAfter/4) {
		m.importer.askedAt = now
		m.importer.landed, m.importer.err = m.world.Landed()
	}
}

// waitsForImporter explains the rule of follow mode: the importer must have passed all that a
// revision would count.
func (m *Machine) waitsForImporter(h hour.Hour) (waits []string) {
	w := m.state.Hours[h]
	if w == nil || w.Followed.Messages == 0 || m.TakeOver != nil {
		return nil
	}
	if m.importer.landed == nil {
		return []string{fmt.Sprintf("the offsets of %s are not known", m.Source.Follow)}
	}
	for _, highest := range w.Followed.Highest {
		at, found := m.findPartition(highest.Partition)
		landed, known := m.importer.landed[highest.Partition]
		switch {
		case !found || highest.Epoch < m.state.Partitions[at].Epoch: // Those offsets are gone; coverage says so.
		case !known || landed.Offset < 0:
			waits = append(waits, fmt.Sprintf("%s has committed no offset in partition %s, and must pass %d", m.Source.Follow, highest.Label(), highest.Offset))
		case landed.Offset <= highest.Offset:
			waits = append(waits, fmt.Sprintf("%s is %s behind the hour in partition %s: it is at %d, and must pass %d",
				m.Source.Follow, words.Count(highest.Offset+1-landed.Offset, "offset"), highest.Label(), landed.Offset, highest.Offset))
		}
	}
	return firstFew(waits, "partition")
}

// listImporterFiles puts what is in the hour's folder now in place of what was found there before.
func (m *Machine) listImporterFiles(next *wire.Manifest, f followed) error {
	if next.Findings.Followed += f.Messages; next.Findings.Followed == 0 {
		return nil
	}
	for _, highest := range f.Highest {
		if m.TakeOver != nil && !highest.Before(m.TakeOver.FromOf(highest.Partition)) {
			next.Findings.Vanished = append(slices.Clip(next.Findings.Vanished), fmt.Sprintf(
				"offsets up to %d of %s were counted by an instance that was still following, and nobody landed them", highest.Offset, highest.Label()))
		}
	}
	found, err := m.world.Found(m.Names.Raw(next.Hour))
	next.Files = slices.DeleteFunc(next.Files, func(f wire.File) bool { return f.Foreign })
	own := map[string]bool{}
	for _, f := range next.Files {
		own[f.Name] = true
	}
	for _, f := range found {
		if f.Reading = wire.ReadingOf(m.Source); !own[f.Name] {
			next.Files = append(next.Files, f)
		}
	}
	return err
}

// importerTrouble needs an operator.
func (m *Machine) importerTrouble() error {
	if m.importer.err != nil && m.TakeOver != nil {
		return fmt.Errorf("%w; if that importer is gone for good, delete follow", m.importer.err)
	} else if m.TakeOver == nil {
		return m.importer.err
	}
	var moved []string
	for _, p := range slices.SortedFunc(maps.Keys(m.importer.landed), wire.Partition.Compare) {
		if from := m.TakeOver.FromOf(p).Offset; m.importer.landed[p].Offset > from {
			moved = append(moved, fmt.Sprintf("%s from offset %d", p.Label(), from))
		}
	}
	if len(moved) == 0 {
		return nil
	}
	return fmt.Errorf("%s has moved on since the take-over, so records land twice (%s): stop that importer, remove the files that it has written since %s, then delete follow",
		m.Source.Follow, strings.Join(firstFew(moved, "partition"), ", "), words.Second(m.TakeOver.At.Unix()))
}

// importerIn is nil unless the source still follows.
func (m *Machine) importerIn(p *partition) *wire.Landed {
	landed, known := m.importer.landed[p.Partition]
	if !known || m.TakeOver != nil {
		return nil
	}
	// An importer commits just past the last record, and markers after that are no lag.
	if r := p.Report; r != nil && r.Next >= r.End && len(r.Uncommitted) == 0 && max(landed.Offset, 0) >= p.AfterFollowed {
		landed.Lag = max(0, min(landed.Lag, max(landed.Offset, 0)+landed.Lag-r.End))
	}
	return &landed
}
