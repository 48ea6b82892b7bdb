package machine

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/hourgate/hourgate/gate/internal/check"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// maxListed bounds the hours of a status.
const maxListed = 200

// Status says what the gate is waiting for.
func (m *Machine) Status(now time.Time) (*wire.Status, error) {
	s := &wire.Status{Source: m.Source.Name, UpdatedAt: now.UTC(), Outcomes: slices.Clone(m.state.Outcomes), TooLate: wire.Records(m.state.Stale)}
	if m.endsErr != nil {
		s.Problems = append(s.Problems, m.endsErr.Error())
	}
	if err := m.Blocked(); err != nil {
		s.Problems = append(s.Problems, err.Error())
	}
	s.Notices = slices.DeleteFunc(slices.Clone(m.state.Notices), func(n wire.Notice) bool { return now.Sub(n.At) > 7*24*time.Hour })
	var unreported []string
	for _, p := range m.state.Partitions {
		ps := wire.PartitionStatus{Partition: p.Partition, Committed: p.Offset, Read: p.read(), End: p.read(), Time: utc(p.latestTime()), Quiet: m.isQuiet(p)}
		if r := p.Report; r != nil {
			ps.End, ps.ReportedAt = max(r.End, r.Next), r.At
			if m.caughtUpAt.Sub(r.At) > time.Minute {
				unreported = append(unreported, fmt.Sprintf("partition %s has not reported since %s: it has no consumer, or its brokers cannot be reached", p.Label(), words.Second(r.At.Unix())))
			}
		}
		ps.Importer = m.importerIn(p)
		if p.Adrift != nil {
			ps.Resync = new(p.Position)
		}
		s.Partitions = append(s.Partitions, ps)
	}
	s.Problems = slices.Concat(s.Problems, firstFew(unreported, "partition"), m.owing(), m.hints())
	if m.unread > 0 && !m.writtenAt.IsZero() && now.Sub(m.writtenAt) > time.Minute {
		s.Problems = append(s.Problems, fmt.Sprintf("the gate is behind: it has read %s up to what was written at %s, and has %s to go",
			m.Names.CommitsTopic(), words.Second(m.writtenAt.Unix()), words.Count(m.unread, "offset")))
	}
	for _, h := range slices.Sorted(maps.Keys(m.state.Hours)) {
		if w := m.state.Hours[h]; !w.LateSince.IsZero() && len(s.Revising) < maxListed {
			s.Revising = append(s.Revising, wire.Revising{Hour: h, Records: w.messages(), Due: w.ReviseAt.UTC(), WaitsFor: m.waitsForImporter(h)})
		}
	}
	next, exists := m.nextHour()
	s.Time = utc(m.clockFor(next).second)
	if !exists {
		return s, nil
	}
	waits, err := m.waits(next)
	s.Open = []wire.OpenHour{{Hour: next, Records: m.committed(next), WaitsFor: waits}}
	open, _ := m.openHours()
	if due := m.lastHourPassed(m.clockFor(next).second) - next + 1; due > 1 && len(waits) == 0 {
		s.Problems = append(s.Problems, fmt.Sprintf("the gate is behind: the consumers have passed %s that it has yet to judge", words.Count(int64(due), "hour")))
	}
	for _, h := range open {
		if h > next && len(s.Open) < maxListed {
			s.Open = append(s.Open, wire.OpenHour{Hour: h, Records: m.committed(h), WaitsFor: []string{"hours become ready in order, and " + next.String() + " is not ready"}})
		}
	}
	return s, err
}

// hints says what a topic's recent messages all lack. One odd partition does not mean a wrong setting.
func (m *Machine) hints() (problems []string) {
	for _, p := range m.state.Partitions {
		for _, hint := range cmp.Or(p.Report, &wire.Report{}).Hints {
			problem := "in topic " + p.Topic + ", " + hint
			if !slices.Contains(problems, problem) && !slices.ContainsFunc(m.state.Partitions, func(o *partition) bool {
				return o.Topic == p.Topic && o.Report != nil && !m.isQuiet(o) && o.Report.Time != 0 && !slices.Contains(o.Report.Hints, hint)
			}) {
				problems = append(problems, problem)
			}
		}
	}
	return firstFew(problems, "topic")
}

// owing names the partitions that hours have closed without.
func (m *Machine) owing() (problems []string) {
	for _, p := range m.state.Partitions {
		if len(p.Owes) > 0 {
			problems = append(problems, fmt.Sprintf("partition %s is behind: %s, and hours have closed without it since %s",
				p.Label(), check.TimeOfPartition(p.latestTime()), p.Owes[0].Hour))
		}
	}
	return firstFew(problems, "partition")
}

// Blocked returns what only an operator can put right, if anything.
func (m *Machine) Blocked() error {
	var adrift []string
	for _, p := range m.state.Partitions {
		if p.Adrift != nil {
			adrift = append(adrift, fmt.Sprintf("%s is known up to offset %d", p.Label(), p.Offset))
		}
	}
	if len(adrift) == 0 {
		return m.importerTrouble()
	}
	return fmt.Errorf("commits are missing from %s, and later ones do not follow on (%s); run `hourgate resync %s` to import from there again",
		m.Names.CommitsTopic(), strings.Join(firstFew(adrift, "partition"), ", "), m.Source.Name)
}

func (m *Machine) notice(text string, now time.Time) {
	const kept = 20
	m.state.Notices = append(m.state.Notices, wire.Notice{At: now.UTC(), Text: text})
	m.state.Notices = m.state.Notices[max(0, len(m.state.Notices)-kept):]
}

func (m *Machine) committed(h hour.Hour) int64 {
	if w := m.state.Hours[h]; w != nil {
		return w.messages()
	}
	return 0
}

func utc(second int64) time.Time {
	if second == 0 {
		return time.Time{}
	}
	return time.Unix(second, 0).UTC()
}

// Finished reports whether every message of a whole input has been judged.
func (m *Machine) Finished() bool {
	_, more := m.nextHour()
	return !more && len(m.state.Checking) == 0 && m.endsErr == nil && !m.askedAt.IsZero()
}

// Orphans returns those of the names in staging that no commit lists, and none ever will: their
// commit would begin below a cursor. Call it only while no plan is pending.
func (m *Machine) Orphans(staged []string) (orphans []string) {
	listed := map[string]bool{}
	for _, w := range m.state.Hours {
		for _, f := range w.Staged {
			listed[path.Base(f.Name)] = true
		}
	}
	for _, move := range m.moves {
		listed[path.Base(move.From)] = true
	}
	cursors := map[wire.Partition]wire.Position{}
	for _, c := range m.Cursors() {
		cursors[c.Partition] = c.Position
	}
	for _, name := range staged {
		n, ok := layout.ParseSegmentName(name)
		from := wire.Position{Epoch: n.Epoch, Offset: n.From}
		if ok && !listed[name] && from.Before(cursors[wire.Partition{Topic: n.Topic, Number: n.Partition}]) {
			orphans = append(orphans, name)
		}
	}
	return orphans
}
