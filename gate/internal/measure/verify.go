package measure

import (
	"slices"

	"github.com/hourgate/hourgate/gate/internal/hoursets"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// need is the purpose for which an hour's sets are wanted. Each value requires a stricter check than the one
// before.
type need int

const (
	forContext    need = iota + 1 // They must count as many records as the files have.
	forPublishing                 // Files that could not be counted are also tried again.
	forRecheck                    // Every file is also read, and compared with its checksum.
)

// sets returns an hour's sets if they are known to match its files, or ErrRebuilding.
func (m *Measurer) sets(h hour.Hour) (*hoursets.Hour, error) {
	if m.Cache.Verified(h) {
		return m.Cache.Read(h)
	}
	previous, err := m.Latest(h)
	if err != nil {
		return nil, err
	}
	return m.verify(h, previous, forContext)
}

// verify returns an hour's sets after comparing them with its files, both published and staged. If they are
// not good enough for the need, it schedules a rebuild and returns ErrRebuilding. So sets that were deleted or
// damaged are never mistaken for an empty hour.
func (m *Measurer) verify(h hour.Hour, previous *wire.Manifest, need need) (*hoursets.Hour, error) {
	if m.rebuilds.wanted[h] != nil {
		return nil, ErrRebuilding
	}
	sets, err := m.Cache.Read(h)
	if err != nil {
		return nil, err
	}
	published, w := previous.Copy(m.Source.Name, h), m.State.Unpublished(h)
	r := &rebuild{
		hour: h, need: need, malformed: published.Stats.CountMalformed + wire.Records(w.Quarantined),
		files:       append(slices.DeleteFunc(published.Files, func(f wire.File) bool { return f.Foreign }), w.Staged...),
		undescribed: slices.DeleteFunc(published.Quarantine, func(f wire.File) bool { return f.Checksum != "" }),
	}
	short := wire.Records(r.files) - sets.Sets.Rows() - sets.Unmeasured - sets.Lacking
	differs := short != 0 || sets.Malformed == 0 && published.Stats.CountMalformed > 0
	undescribed := previous.IsStandIn() && slices.ContainsFunc(slices.Concat(r.files, r.undescribed), func(f wire.File) bool { return f.Checksum == "" })
	partial := len(sets.Uncounted) > 0 || need == forRecheck && sets.Unmeasured > 0
	followed, done := published.Findings.Followed+w.Followed.Messages, m.rebuilds.done[h]
	switch {
	case !published.PurgedAt.IsZero():
	case followed > 0:
		if short += followed - sets.Malformed; short > 0 {
			sets.Lacking += short
			sets.Uncounted = []wire.Flaw{{Why: "the hour's statistics were lost, and another importer's files cannot be counted again"}}
		}
	case differs, undescribed && done == 0, partial && need >= forPublishing && done < need:
		m.rebuilds.wanted[h] = r
		return nil, ErrRebuilding
	case need == forRecheck && done < need:
		r.onlyCompare, m.rebuilds.wanted[h] = true, r
		return nil, ErrRebuilding
	}
	m.Cache.SetVerified(h)
	return sets, nil
}
