package measure

import (
	"maps"
	"slices"

	"github.com/hourgate/hourgate/gate/internal/hoursets"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/stats"
)

// hostsAround returns the hosts that may have records or gaps in the hour.
func (m *Measurer) hostsAround(h hour.Hour, own *hoursets.Hour, known map[string][]wire.Gap) ([]string, error) {
	names := maps.Collect(own.Sets.Hosts())
	for name, o := range m.State.ByName {
		if o.FirstHour() < h && o.LastHour() > h {
			names[name] = 0
		}
	}
	for name := range known {
		names[name] = 0
	}
	// Add the previous hour's hosts too. The state omits retired hosts, and forgets hours that are long past.
	before, err := m.sets(h - 1)
	if err != nil {
		return nil, err
	}
	maps.Insert(names, before.Sets.Hosts())
	return slices.Sorted(maps.Keys(names)), nil
}

// gapsBeyond returns, by host, the published gaps of a ready hour that begin or end in another.
func (m *Measurer) gapsBeyond(h hour.Hour) (map[string][]wire.Gap, error) {
	if !m.State.IsReady(h) {
		return nil, nil
	}
	gaps, err := unlessDamaged(m.Gaps(h))
	if gaps == nil {
		return nil, err
	}
	byHost := map[string][]wire.Gap{}
	for _, g := range gaps.Gaps {
		if hour.Of(g.From) != h || hour.Of(g.To) != h {
			byHost[g.Host] = append(byHost[g.Host], g)
		}
	}
	return byHost, nil
}

// isContext reports whether another hour's records may be used to measure an hour. Those dated before
// the source began have a wrong date, and must neither fill its gaps nor make its start look like an outage.
func (m *Measurer) isContext(other, h hour.Hour) bool {
	began := h
	if m.State.Began != nil {
		began = *m.State.Began
	}
	return m.State.NeedsSets(other) && (other >= began || h < began)
}

// context returns the sets around an hour that are needed to find a host's gaps: those of the adjacent hours,
// and of the nearest hour on each side in which the host has records. If those sets are gone, it recreates the
// records at the ends of the gaps that are already known, so that they are found again.
func (m *Measurer) context(name string, h hour.Hour, known []wire.Gap) ([]*stats.Sets, error) {
	hours := []hour.Hour{h - 1, h + 1}
	if o := m.State.ByName[name]; o != nil {
		before, after := o.Neighbours(h)
		hours = append(hours, before, after)
	}
	var sets []*stats.Sets
	var hasBefore, hasAfter bool
	for i, other := range hours {
		if other == h || slices.Contains(hours[:i], other) || !m.isContext(other, h) {
			continue
		}
		own, err := m.sets(other)
		if err != nil {
			return nil, err
		}
		sets = append(sets, &own.Sets, &own.Preview)
		for range own.Sets.Minutes(name) {
			hasBefore, hasAfter = hasBefore || other < h, hasAfter || other > h
			break
		}
	}
	ends := &stats.Sets{}
	for _, g := range known {
		if !hasBefore && hour.Of(g.From) < h {
			// If the gap begins at 0, First-1 wraps round to the largest number. That reads as the end of an
			// earlier run, which is what is wanted.
			ends.Series(name, g.Process).Add(stats.Record{Second: g.From.Unix(), Timed: true, Sequence: g.First - 1, Numbered: true})
		}
		if !hasAfter && hour.Of(g.To) > h {
			ends.Series(name, g.Process).Add(stats.Record{Second: g.To.Unix(), Timed: true, Sequence: g.Last + 1, Numbered: true})
		}
	}
	return append(sets, ends), nil
}
