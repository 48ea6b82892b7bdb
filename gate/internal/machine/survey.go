package machine

import (
	"cmp"
	"slices"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/arith"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/stats"
)

// survey is what the books say about one hour.
type survey struct {
	Figures
	totals   event.Stats
	findings wire.Findings
	// holes is the numbers missing from the hour or the first half of its grace, by host.
	holes map[string]*holes
	// outdated says that records have come since, though none that could fill those holes.
	outdated bool
}

type holes struct {
	first, last uint64
	// counts is by the source's time at which they are given up.
	counts map[int64]int64
}

// maxGaps is how many of an hour's gaps are listed: the largest.
const maxGaps = 10_000

func (m *Machine) survey(h hour.Hour) (*survey, error) {
	if s := m.surveys[h]; s != nil && !s.outdated {
		return s, nil
	}
	book, err := m.contextBook(h)
	if err != nil {
		return nil, err
	}
	known, err := m.gapsBeyond(h)
	if err != nil {
		return nil, err
	}
	names, err := m.hostsAround(h, book, known)
	if err != nil {
		return nil, err
	}
	s := &survey{holes: map[string]*holes{}}
	if s.findings.Unnumbered = m.Source.Fields.Sequence == ""; !s.findings.Unnumbered {
		s.findings.Nameless, s.findings.SeveralSenders = numberedRows(&book.Sets, ""), hasSeveralSenders(&book.Sets)
	}
	for _, name := range names {
		around, err := m.context(name, h, known[name])
		if err != nil {
			return nil, err
		}
		meaningless := s.findings.Unnumbered || name == "" && s.findings.SeveralSenders
		rows := stats.Measure(name, h.Start(), &book.Sets, around, func(g stats.Gap) {
			if meaningless {
				return
			}
			if g.To >= h.Start() && g.From < h.End()+m.grace()/2 {
				s.await(g, m.givenUpAt(g.To, h))
			}
			if share := g.Between(h.Start(), h.End()); share > 0 {
				s.list(g, share)
			}
		})
		for _, r := range rows {
			if s.findings.Unnumbered {
				r = wire.WithoutNumbers(r)
			} else if meaningless {
				r.CountMissing, r.PercentMissing, r.CountRestarts = 0, 0, 0
			}
			if s.findings.Elsewhere += r.CountElsewhere; r.CountActual > 0 || r.CountMissing > 0 {
				s.Rows = append(s.Rows, r)
			}
		}
		o := m.state.Hosts[name]
		if (o == nil || o.Stranger) && book.Sets.RowsOf(name) == 1 {
			s.findings.Strangers++
		}
		if o != nil && o.Present[0][0] == h && m.state.Began != nil && h > *m.state.Began {
			s.findings.NewHosts++
		}
		m.books.trim()
	}
	s.keepLargestGaps()
	slices.SortFunc(s.Gaps.Gaps, func(a, b wire.Gap) int {
		return cmp.Or(cmp.Compare(a.Host, b.Host), a.From.Compare(b.From), cmp.Compare(a.First, b.First), cmp.Compare(a.Process, b.Process))
	})
	s.sum(book)
	m.surveys[h] = s
	return s, nil
}

// outdateSurveys keeps a survey that later records cannot mend. While an hour waits for holes, each
// commit of the next one would otherwise have them all counted again.
func (m *Machine) outdateSurveys(in hour.Hour, sets *stats.Sets) {
	for h, s := range m.surveys {
		if s.outdated = true; in <= h || m.isReady(h) || s.mayBeFilledBy(sets) {
			delete(m.surveys, h)
		}
	}
}

func (s *survey) mayBeFilledBy(sets *stats.Sets) bool {
	for name, o := range s.holes {
		if sets.MayHold(name, o.first, o.last) {
			return true
		}
	}
	return false
}

func (s *survey) await(g stats.Gap, deadline int64) {
	o := s.holes[g.Host]
	if o == nil {
		o = &holes{first: g.First, counts: map[int64]int64{}}
		s.holes[g.Host] = o
	}
	o.first, o.last = min(o.first, g.First), max(o.last, g.Last)
	o.counts[deadline] = arith.Sum(o.counts[deadline], g.Count())
}

func (s *survey) list(g stats.Gap, share int64) {
	s.Gaps.Total++
	if gaps := s.Gaps.Gaps; s.Gaps.Total > 2*maxGaps && share <= gaps[maxGaps-1].InHour {
		return // Smaller than any that the last cut kept.
	}
	s.Gaps.Gaps = append(s.Gaps.Gaps, wire.NewGap(g, share))
	if len(s.Gaps.Gaps) == 2*maxGaps {
		s.keepLargestGaps()
	}
}

func (s *survey) keepLargestGaps() {
	slices.SortStableFunc(s.Gaps.Gaps, func(a, b wire.Gap) int { return cmp.Compare(b.InHour, a.InHour) })
	s.Gaps.Gaps = s.Gaps.Gaps[:min(len(s.Gaps.Gaps), maxGaps)]
}

func (s *survey) sum(book *Book) {
	t, missing, present := &s.totals, map[string]int64{}, map[string]bool{}
	s.findings.Unmeasured, s.findings.Uncounted = book.Unmeasured, book.Uncounted
	s.Rows = slices.DeleteFunc(s.Rows, func(r stats.Row) bool {
		if r.TooManyRuns {
			s.findings.Unmeasured += r.CountActual
		}
		return r.TooManyRuns
	})
	for _, r := range s.Rows {
		wire.AddRow(t, r)
		t.CountMissing = arith.Sum(t.CountMissing, r.CountMissing)
		t.CountRestarts += r.CountRestarts
		s.findings.Unusable += r.CountUnusable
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
	t.CountMalformed, t.Hosts = book.Malformed, int64(len(present))
	s.findings.Losers = wire.MostOf(missing)
}

// holesAfter returns how many missing numbers are still waited for at a time of the source.
func (s *survey) holesAfter(sourceTime int64) (count, lastDeadline int64, byHost map[string]int64) {
	byHost = map[string]int64{}
	for name, o := range s.holes {
		for deadline, n := range o.counts {
			if deadline > sourceTime {
				count, lastDeadline, byHost[name] = arith.Sum(count, n), max(lastDeadline, deadline), arith.Sum(byHost[name], n)
			}
		}
	}
	return count, lastDeadline, byHost
}
