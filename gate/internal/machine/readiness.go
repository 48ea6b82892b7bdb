package machine

import (
	"maps"
	"slices"
	"time"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

// closeNext makes the next hour ready, if it waits for nothing.
func (m *Machine) closeNext(now time.Time) Action {
	if m.Partitions.needsEnds(now) && !m.asked.ends {
		return AskEnds{m.Partitions.Topics}
	}
	h, exists := m.Policy.nextHour(m)
	if !exists || m.held[h] || m.Partitions.endsErr != nil {
		return nil
	}
	switch stage := m.Policy.stageOf(m, h); {
	case stage == awaitsOffsets: // The usual case.
		return nil
	case stage == awaitsHosts && m.asked.gaps == nil:
		m.gaps = &AskGaps{Hour: h, SourceTime: m.Partitions.clockFor(h, &m.Hours).second}
		m.asked.gaps = m.gaps
		return m.gaps
	case len(m.waits(h)) > 0:
		return nil
	case !m.asked.ends: // A partition may be new, or no longer quiet.
		return AskEnds{m.Partitions.Topics}
	}
	return m.close(h, wire.Cause{Kind: wire.Closed}, now)
}

// Backlog counts the hours that the source's time has passed and that are not ready. It leaves out those
// before the partitions' first records, which wrong dates have opened.
func (m *Machine) Backlog() int64 {
	next, exists := m.Policy.nextHour(m)
	if !exists {
		return 0
	}
	passed := m.Partitions.lastHourPassed(m.Partitions.clockFor(next, &m.Hours).second)
	return max(int64(passed-max(next, m.Partitions.logsBegin())+1), 0)
}

// openHours returns the hours that are not ready and have messages, committed or not, oldest first.
func (m *Machine) openHours() ([]hour.Hour, map[hour.Hour]int64) {
	counts := map[hour.Hour]int64{}
	for h, w := range m.Hours.Work {
		counts[h] += w.messages()
	}
	for _, p := range m.Partitions.Active {
		if p.Report != nil {
			for h, n := range p.Report.Uncommitted {
				counts[h] += n
			}
		}
	}
	maps.DeleteFunc(counts, func(h hour.Hour, n int64) bool { return n == 0 || m.Hours.IsReady(h) })
	return slices.Sorted(maps.Keys(counts)), counts
}

// close publishes an hour's first revision.
func (m *Machine) close(h hour.Hour, cause wire.Cause, now time.Time) Action {
	measured, question := m.measure(h, nil, false)
	if question != nil {
		return question
	}
	hours, w := &m.Hours, m.Hours.workOn(h)
	if hours.EmptyRun++; w.messages() > 0 {
		hours.EmptyRun = 0
	}
	if !hours.Started {
		hours.Began, hours.Ended = new(m.Policy.beginning(m, h)), m.Policy.lastHour(m)
		m.Breaks.reachFirstHour(min(h, hour.Of(m.Origin.Created)))
	}
	for _, earlier := range slices.Sorted(maps.Keys(hours.Work)) {
		if passedOver := earlier < h && !hours.IsReady(earlier); passedOver && earlier >= h-hours.window {
			hours.Work[earlier].LateSince = now
		} else if passedOver {
			m.discard(earlier, h)
		}
	}
	w.Quarantined, hours.TooLate = append(w.Quarantined, hours.TooLate...), nil
	plan := m.revise(h, nil, measured, cause, now)
	plan.Publish.Manifest.Deleted, hours.Dropped = hours.Dropped, nil
	hours.Started, hours.Next = true, h+1

	m.Hosts.prune(h, measured.Findings, m.NeedsSets)
	m.Breaks.prune(m.isFinal)
	maps.DeleteFunc(hours.Revisions, func(h hour.Hour, _ int) bool { return m.isFinal(h) }) // Storage knows those.
	return plan
}

// discard quarantines the records of an hour that the source's first hour passed over.
func (m *Machine) discard(h, first hour.Hour) {
	w := m.Hours.Work[h]
	delete(m.Hours.Work, h)
	m.Hours.TooLate = append(m.Hours.TooLate, w.Quarantined...)
	for _, f := range w.Staged {
		m.Hours.TooLate = append(m.Hours.TooLate, m.quarantine(f, first))
		m.next.TooLate += f.Records
	}
	m.next.Discard = append(m.next.Discard, h)
	m.Hosts.forgetUpTo(h)
}

// Finished reports whether every message that the topics hold has been judged.
func (m *Machine) Finished() bool {
	open, _ := m.openHours()
	return len(open) == 0 && len(m.Hours.Checking) == 0 && m.Partitions.allCommitted()
}
