package machine

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hourgate/hourgate/internal/config"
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

// importer is what is known of another importer, which the source follows or has taken over from.
type importer struct {
	follow   *config.Follow
	takeOver *wire.TakeOver
	// These are the last answer to AskImporter.
	offsets map[wire.Partition]wire.ImporterOffset
	err     error
	askedAt time.Time
}

// waitsForImporter explains the rule of follow mode: the importer must have passed all that a
// revision would count.
func (m *Machine) waitsForImporter(h hour.Hour) (waits []string) {
	w := m.Hours.Unpublished(h)
	if w.Followed.Messages == 0 || m.TakeOver != nil {
		return nil
	}
	if m.importer.offsets == nil {
		return []string{fmt.Sprintf("the offsets of %s are not known", m.Source.Follow)}
	}
	for _, highest := range w.Followed.Highest {
		p := m.Partitions.find(highest.Partition)
		landed, known := m.importer.offsets[highest.Partition]
		switch {
		case p == nil || highest.Epoch < p.Epoch: // Those offsets are gone; coverage says so.
		case !known || landed.Offset < 0:
			waits = append(waits, fmt.Sprintf("%s has committed no offset in partition %s, and must pass %d", m.Source.Follow, highest.Label(), highest.Offset))
		case landed.Offset <= highest.Offset:
			waits = append(waits, fmt.Sprintf("%s is %s behind the hour in partition %s: it is at %d, and must pass %d",
				m.Source.Follow, words.Count(highest.Offset+1-landed.Offset, "offset"), highest.Label(), landed.Offset, highest.Offset))
		}
	}
	return firstFew(waits, "partition")
}

// listFiles puts what is in the hour's folder now in place of what was found there before.
func (im *importer) listFiles(next *wire.Manifest, f followed, found []wire.File) {
	if next.Findings.Followed += f.Messages; next.Findings.Followed == 0 {
		return
	}
	for _, highest := range f.Highest {
		if im.takeOver != nil && !highest.Before(im.takeOver.FromOf(highest.Partition)) {
			next.Findings.Vanished = append(slices.Clip(next.Findings.Vanished), fmt.Sprintf(
				"offsets up to %d of %s were counted by an instance that was still following, and nobody landed them", highest.Offset, highest.Label()))
		}
	}
	next.Files = slices.DeleteFunc(next.Files, func(f wire.File) bool { return f.Foreign })
	own := map[string]bool{}
	for _, f := range next.Files {
		own[f.Name] = true
	}
	next.Files = append(next.Files, slices.DeleteFunc(found, func(f wire.File) bool { return own[f.Name] })...)
}

// trouble needs an operator.
func (im *importer) trouble() error {
	if im.err != nil && im.takeOver != nil {
		return fmt.Errorf("%w; if that importer is gone for good, delete follow", im.err)
	} else if im.takeOver == nil {
		return im.err
	}
	var moved []string
	for _, p := range slices.SortedFunc(maps.Keys(im.offsets), wire.Partition.Compare) {
		if from := im.takeOver.FromOf(p).Offset; im.offsets[p].Offset > from {
			moved = append(moved, fmt.Sprintf("%s from offset %d", p.Label(), from))
		}
	}
	if len(moved) == 0 {
		return nil
	}
	return fmt.Errorf("%s has moved on since the take-over, so records land twice (%s): stop that importer, remove the files that it has written since %s, then delete follow",
		im.follow, strings.Join(firstFew(moved, "partition"), ", "), words.Second(im.takeOver.At.Unix()))
}

// progressIn is nil unless the source still follows.
func (im *importer) progressIn(p *partition) *wire.ImporterOffset {
	landed, known := im.offsets[p.Partition]
	if !known || im.takeOver != nil {
		return nil
	}
	// An importer commits just past the last record, and markers after that are no lag.
	if r := p.Report; r != nil && r.Next >= r.End && len(r.Uncommitted) == 0 && max(landed.Offset, 0) >= p.AfterFollowed {
		landed.Lag = max(0, min(landed.Lag, max(landed.Offset, 0)+landed.Lag-r.End))
	}
	return &landed
}
