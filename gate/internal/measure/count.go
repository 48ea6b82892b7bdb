package measure

import (
	"cmp"
	"slices"

	"github.com/hourgate/hourgate/gate/internal/hoursets"
	"github.com/hourgate/hourgate/gate/internal/machine"
	"github.com/hourgate/hourgate/internal/arith"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/stats"
)

// count is what the sequence sets say about one hour.
type count struct {
	machine.Measurement
	// awaited is the numbers missing from the hour or the first half of its grace, by host.
	awaited map[string]*hostGaps
	// outdated says that records have come since the count was made, though none that could fill those gaps.
	outdated bool
}

type hostGaps struct {
	first, last uint64
	// counts maps the source's time at which a wait ends to how many numbers are awaited until then.
	counts map[int64]int64
}

// maxGaps is how many of an hour's gaps are listed: the largest.
const maxGaps = 10_000

// maxLossyHosts is how many hosts' loss is stored by minute when the list of gaps is cut: those that miss the most.
const maxLossyHosts = 1000

func (m *Measurer) count(h hour.Hour) (*count, error) {
	if c := m.counts[h]; c != nil && !c.outdated {
		return c, nil
	}
	own, err := m.sets(h)
	if err != nil {
		return nil, err
	}
	known, err := m.gapsBeyond(h)
	if err != nil {
		return nil, err
	}
	names, err := m.hostsAround(h, own, known)
	if err != nil {
		return nil, err
	}
	c := &count{awaited: map[string]*hostGaps{}}
	if c.Findings.Unnumbered = m.Source.Fields.Sequence == ""; !c.Findings.Unnumbered {
		c.Findings.Nameless, c.Findings.SeveralSenders = numberedRows(&own.Sets, ""), hasSeveralSenders(&own.Sets)
	}
	minutes := wire.LossByMinute{}
	for _, name := range names {
		around, err := m.context(name, h, known[name])
		if err != nil {
			return nil, err
		}
		meaningless := c.Findings.Unnumbered || name == "" && c.Findings.SeveralSenders
		rows := stats.Measure(name, h.Start(), &own.Sets, around, func(g stats.Gap) {
			if meaningless {
				return
			}
			if g.To >= h.Start() && g.From < h.End()+m.Source.Readiness.GraceSeconds()/2 {
				c.await(g, m.Source.Readiness.WaitEnd(g.To, h))
			}
			if share := g.Between(h.Start(), h.End()); share > 0 {
				c.list(g, share)
				minutes.Add(g, h)
			}
		})
		for _, r := range rows {
			if c.Findings.Unnumbered {
				r = wire.WithoutNumbers(r)
			} else if meaningless {
				r.CountMissing, r.PercentMissing, r.CountRestarts = 0, 0, 0
			}
			if c.Findings.Elsewhere += r.CountElsewhere; r.CountActual > 0 || r.CountMissing > 0 {
				c.Rows = append(c.Rows, r)
			}
		}
		o := m.State.ByName[name]
		if (o == nil || o.SeenOnce) && own.Sets.RowsOf(name) == 1 {
			c.Findings.SeenOnce++
		}
		if o != nil && o.FirstHour() == h && m.State.Began != nil && h > *m.State.Began {
			c.Findings.NewHosts++
		}
		m.Cache.Trim()
	}
	if c.keepLargestGaps(); c.Figures.Gaps.Total > maxGaps {
		minutes.Keep(maxLossyHosts)
		c.Figures.Gaps.Minutes = minutes
	}
	slices.SortFunc(c.Figures.Gaps.Gaps, func(a, b wire.Gap) int {
		return cmp.Or(cmp.Compare(a.Host, b.Host), a.From.Compare(b.From), cmp.Compare(a.First, b.First), cmp.Compare(a.Process, b.Process))
	})
	c.sum(own)
	return c, nil
}

func (c *count) mayBeFilledBy(sets *stats.Sets) bool {
	for name, o := range c.awaited {
		if sets.MayHold(name, o.first, o.last) {
			return true
		}
	}
	return false
}

func (c *count) await(g stats.Gap, deadline int64) {
	o := c.awaited[g.Host]
	if o == nil {
		o = &hostGaps{first: g.First, counts: map[int64]int64{}}
		c.awaited[g.Host] = o
	}
	o.first, o.last = min(o.first, g.First), max(o.last, g.Last)
	o.counts[deadline] = arith.Sum(o.counts[deadline], g.Count())
}

func (c *count) list(g stats.Gap, share int64) {
	c.Figures.Gaps.Total++
	if gaps := c.Figures.Gaps.Gaps; c.Figures.Gaps.Total > 2*maxGaps && share <= gaps[maxGaps-1].InHour {
		return // The list is full of larger gaps.
	}
	c.Figures.Gaps.Gaps = append(c.Figures.Gaps.Gaps, wire.NewGap(g, share))
	if len(c.Figures.Gaps.Gaps) == 2*maxGaps {
		c.keepLargestGaps()
	}
}

func (c *count) keepLargestGaps() {
	slices.SortStableFunc(c.Figures.Gaps.Gaps, func(a, b wire.Gap) int { return cmp.Compare(b.InHour, a.InHour) })
	c.Figures.Gaps.Gaps = c.Figures.Gaps.Gaps[:min(len(c.Figures.Gaps.Gaps), maxGaps)]
}

func (c *count) sum(own *hoursets.Hour) {
	t, missing, present := &c.Totals, map[string]int64{}, map[string]bool{}
	c.Findings.Unmeasured, c.Findings.Uncounted = own.Unmeasured, own.Uncounted
	c.Rows = slices.DeleteFunc(c.Rows, func(r stats.Row) bool {
		if r.TooManyRuns {
			c.Findings.Unmeasured += r.CountActual
		}
		return r.TooManyRuns
	})
	for _, r := range c.Rows {
		wire.AddRow(t, r)
		t.CountMissing = arith.Sum(t.CountMissing, r.CountMissing)
		t.CountRestarts += r.CountRestarts
		c.Findings.Unusable += r.CountUnusable
		if r.CountActual > 0 {
			present[r.Host] = true
		}
		if r.CountMissing > 0 {
			missing[r.Host] = arith.Sum(missing[r.Host], r.CountMissing)
		}
	}
	t.CountLost = t.CountDifferent + t.CountDuplicate
	t.PercentDuplicate = arith.Percent(t.CountDuplicate, t.CountExpected)
	t.PercentLost = arith.Percent(t.CountLost, t.CountExpected)
	t.PercentMissing = arith.Percent(t.CountMissing, t.CountUnique+t.CountMissing)
	t.CountMalformed, t.Hosts = own.Malformed, int64(len(present))
	c.Findings.Losers = wire.MostOf(missing)
}

// awaited returns the missing numbers that are still waited for at a time of the source.
func (m *Measurer) awaited(c *count, sourceTime int64) machine.Gaps {
	gaps, byHost := machine.Gaps{Tolerated: int64(float64(c.Totals.CountActual) * m.Source.Readiness.Tolerance / 100)}, map[string]int64{}
	for name, o := range c.awaited {
		for until, n := range o.counts {
			if until > sourceTime {
				gaps.Count, gaps.Until, byHost[name] = arith.Sum(gaps.Count, n), max(gaps.Until, until), arith.Sum(byHost[name], n)
			}
		}
	}
	gaps.Hosts = wire.MostOf(byHost)
	return gaps
}
