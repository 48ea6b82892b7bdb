package machine

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// openHours returns the hours that are not ready and have messages, committed or not, oldest first.
func (m *Machine) openHours() ([]hour.Hour, map[hour.Hour]int64) {
	counts := map[hour.Hour]int64{}
	for h, w := range m.state.Hours {
		counts[h] += w.messages()
	}
	for _, p := range m.state.Partitions {
		if p.Report != nil {
			for h, n := range p.Report.Uncommitted {
				counts[h] += n
			}
		}
	}
	maps.DeleteFunc(counts, func(h hour.Hour, n int64) bool { return n == 0 || m.isReady(h) })
	return slices.Sorted(maps.Keys(counts)), counts
}

// nextHour returns the hour to close next. Hours first become ready in order.
func (m *Machine) nextHour() (hour.Hour, bool) {
	open, counts := m.openHours()
	if !m.state.Started && m.Whole && len(open) > 0 {
		return open[0], true
	} else if !m.state.Started {
		return m.firstHour(open, counts)
	}
	skipEmpty := m.state.EmptyRun >= int(m.window())
	if m.Whole {
		skipEmpty = len(open) == 0 || open[0]-m.state.Next >= m.window()
	}
	switch {
	case !skipEmpty:
		return m.state.Next, true
	case len(open) > 0:
		return open[0], true
	}
	return 0, false
}

// firstHour passes over wrong dates. Those are the hours far behind the bulk of the records, unless they
// are like the start of a long backlog or lead up to it, and then any that stand alone and either
// have few records or are earlier than the start of every partition's log.
func (m *Machine) firstHour(open []hour.Hour, counts map[hour.Hour]int64) (hour.Hour, bool) {
	if len(open) == 0 {
		return 0, false
	}
	var total, passed int64
	for _, n := range counts {
		total += n
	}
	bulk := open[slices.IndexFunc(open, func(h hour.Hour) bool {
		passed += counts[h]
		return 2*passed > total
	})]
	const longestBacklog = 366 * 24
	first := slices.IndexFunc(open, func(h hour.Hour) bool {
		beginsALog := slices.ContainsFunc(m.state.Partitions, func(p *partition) bool { return hour.OfUnix(p.FirstTime) == h })
		return m.Whole || h >= bulk-m.window() || h >= bulk-longestBacklog && (beginsALog || 4*counts[h] > counts[bulk])
	})
	for first > 0 && open[first]-open[first-1] <= m.window() {
		first--
	}
	var together int64
	for i, logsBegin := first, m.logsBegin(); i+1 < len(open); i++ {
		together += counts[open[i]]
		few := open[i] < bulk && (100*together < counts[bulk] || together == 1 && counts[bulk] > 1)
		if !few && open[i] >= logsBegin {
			break
		}
		if open[i+1] > open[i]+1 {
			first, together = i+1, 0
		}
	}
	return open[first], true
}

// logsBegin is the earliest hour among the partitions' first few records. It says nothing of input in any order.
func (m *Machine) logsBegin() hour.Hour {
	var earliest int64
	for _, p := range m.state.Partitions {
		if p.Earliest != 0 && !m.Whole {
			earliest = min(cmp.Or(earliest, p.Earliest), p.Earliest)
		}
	}
	return hour.OfUnix(earliest)
}

// findBeginning fills in what the first release did not store.
func (m *Machine) findBeginning() error {
	if !m.state.Started || m.state.Began != nil {
		return nil
	}
	ready, err := m.world.Ready(hour.Of(time.Time{}), m.state.Next)
	m.state.Began = new(append(ready, m.state.Next)[0])
	return err
}

func (m *Machine) close(plan *Plan, h hour.Hour, cause wire.Cause, now time.Time) error {
	s, err := m.measure(h, nil)
	if err != nil {
		return err
	}
	if m.workOn(h).messages() == 0 {
		m.state.EmptyRun++
	} else {
		m.state.EmptyRun = 0
	}
	if m.state.Began == nil {
		m.state.Began = new(m.beginning(h))
	}
	for _, earlier := range slices.Sorted(maps.Keys(m.state.Hours)) {
		if earlier >= h || m.isReady(earlier) {
			continue
		}
		if earlier >= h-m.window() {
			m.state.Hours[earlier].LateSince = now
		} else {
			m.discard(earlier, h)
		}
	}
	w := m.workOn(h)
	w.Quarantined, m.state.Stale = append(w.Quarantined, m.state.Stale...), nil
	if err := m.revise(plan, h, nil, s, cause, now); err != nil {
		return err
	}
	m.state.Started, m.state.Next = true, h+1
	m.pruneHosts()
	m.pruneBreaks()
	m.forgetRevisions()
	m.forgetFlood(h, plan.Publish.Manifest.Findings)
	return nil
}

// beginning is the source's first whole hour, given the first to close. A replay closes every hour in
// order, even one that holds only a wrong date.
func (m *Machine) beginning(closing hour.Hour) hour.Hour {
	if first, exists := m.firstHour(m.openHours()); exists && m.Whole {
		return first
	}
	return closing
}

// discard quarantines an hour that the first one passed over.
func (m *Machine) discard(h, first hour.Hour) {
	w := m.state.Hours[h]
	delete(m.state.Hours, h)
	m.state.Stale = append(m.state.Stale, w.Quarantined...)
	for _, f := range w.Staged {
		m.state.Stale = append(m.state.Stale, m.quarantine(f, first))
		m.tooLate += f.Records
	}
	m.books.replace(h, &Book{})
	for name, o := range m.state.Hosts {
		if o.lastHour() <= h {
			delete(m.state.Hosts, name)
		}
	}
}
