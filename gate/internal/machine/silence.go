package machine

import (
	"cmp"
	"slices"

	"github.com/hourgate/hourgate/gate/internal/check"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// absentee is a host that has not been seen past an hour's grace.
type absentee struct {
	name string
	*host
}

// absentees returns the hosts that had records in an hour or the one before, and not since. It
// leaves out a flood of strangers.
func (m *Machine) absentees(h hour.Hour) []absentee {
	if !m.Source.ExpectsHosts() {
		return nil
	}
	var found []absentee
	for name, o := range m.state.Hosts {
		if o.Latest != 0 && o.Latest < m.mark(h) && (o.in(h) || o.in(h-1)) {
			found = append(found, absentee{name, o})
		}
	}
	if regulars := slices.DeleteFunc(slices.Clone(found), func(a absentee) bool { return a.Stranger }); len(found)-len(regulars) > check.MaxStrangers {
		found = regulars
	}
	slices.SortFunc(found, func(a, b absentee) int { return cmp.Compare(a.name, b.name) })
	return found
}

// givenUpAt is the source's time at which the wait ends for something that went missing.
func (m *Machine) givenUpAt(wentMissing int64, h hour.Hour) int64 {
	return min(wentMissing, h.End()) + m.maxWait()
}

// silentHosts returns the known hosts that have no record in an hour, or stopped before its end.
func (m *Machine) silentHosts(h hour.Hour, sourceTime int64) []string {
	if !m.Source.ExpectsHosts() {
		return nil
	}
	var silent []string
	awaited := map[string]bool{}
	for _, a := range m.absentees(h) {
		awaited[a.name] = true
	}
	for name, o := range m.state.Hosts {
		if o.Stranger && !awaited[name] || o.Present[0][0] > h {
			continue
		}
		// Where the whole source stopped, a host that stopped with it is not singled out.
		outlived := sourceTime >= m.givenUpAt(o.Latest, h) || !m.Whole && sourceTime >= m.mark(h)
		if !o.in(h) || o.Latest != 0 && o.Latest < m.mark(h) && outlived {
			silent = append(silent, name)
		}
	}
	slices.SortFunc(silent, func(a, b string) int {
		return cmp.Or(cmp.Compare(m.state.Hosts[b].Usual, m.state.Hosts[a].Usual), cmp.Compare(a, b))
	})
	return silent
}

// maxSilentNamed keeps an event small.
const maxSilentNamed = 200

func (m *Machine) noteSilence(next *wire.Manifest, s *survey, sourceTime int64) {
	silent := m.silentHosts(next.Hour, sourceTime)
	if !m.isReady(next.Hour) {
		shares := map[string]float64{}
		for _, r := range s.Rows {
			shares[r.Host] += float64(r.CountActual) / float64(max(s.totals.CountActual, 1))
		}
		for name, share := range shares {
			// The hour in which a host stops says too little of it, unless nothing else is known.
			if o := m.state.Hosts[name]; o != nil && share > 0 && (o.Usual == 0 || o.Latest >= m.mark(next.Hour)) {
				o.Usual = share
			}
		}
	}
	var usual float64
	for _, name := range silent {
		usual += m.state.Hosts[name].Usual
	}
	next.SilentHosts = append([]string{}, silent[:min(len(silent), maxSilentNamed)]...)
	next.Findings.SilentCount, next.Findings.SilentPercent = len(silent), min(usual, 1)*100
}

// keepSilentHosts is for an hour that was rebuilt, and may be older than what is remembered of the hosts.
// Its last revision's word stands, unless the hosts that it named have delivered since.
func keepSilentHosts(next, previous *wire.Manifest, book *Book) {
	if previous == nil || previous.Findings.SilentCount <= next.Findings.SilentCount {
		return
	}
	if next.Stats.CountActual == previous.Stats.CountActual || slices.ContainsFunc(previous.SilentHosts, func(name string) bool { return book.Sets.RowsOf(name) == 0 }) {
		next.SilentHosts = previous.SilentHosts
		next.Findings.SilentCount, next.Findings.SilentPercent = previous.Findings.SilentCount, previous.Findings.SilentPercent
	}
}
