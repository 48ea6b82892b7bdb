package machine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hourgate/hourgate/gate/internal/check"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// maxListed bounds the hours of a status.
const maxListed = 200

// Status says what the gate is waiting for. It changes nothing.
func (m *Machine) Status(now time.Time) *wire.Status {
	s := &wire.Status{Source: m.Source.Name, UpdatedAt: now.UTC(), Outcomes: slices.Clone(m.Operator.Outcomes), TooLate: wire.Records(m.Hours.TooLate), Purged: m.Hours.Purged}
	s.PurgedByHand, s.Replay = m.Hours.PurgedByHand, m.Policy.isReplay()
	s.Notices = slices.DeleteFunc(slices.Clone(m.Operator.Notices), func(n wire.Notice) bool { return now.Sub(n.At) > 7*24*time.Hour })
	for _, err := range []error{m.Partitions.endsErr, m.Blocked()} {
		if err != nil {
			s.Problems = append(s.Problems, err.Error())
		}
	}
	s.Problems = append(s.Problems, m.Partitions.problems(m.CommitsTopic, now)...)
	for _, p := range m.Partitions.Active {
		ps := wire.PartitionStatus{
			Partition: p.Partition, Committed: p.Offset, Read: p.Offset, End: p.Offset, Time: utc(p.latestTime()),
			Quiet: m.Partitions.isQuiet(p), Importer: m.importer.progressIn(p),
		}
		if r := p.Report; r != nil {
			ps.Read, ps.End, ps.ReportedAt = r.Next, max(r.End, r.Next), r.At
		}
		if p.NeedsResync != nil {
			ps.Resync = new(p.Position)
		}
		s.Partitions = append(s.Partitions, ps)
	}
	for _, h := range slices.Sorted(maps.Keys(m.Hours.Work)) {
		if w := m.Hours.Work[h]; !w.LateSince.IsZero() && len(s.Revising) < maxListed {
			s.Revising = append(s.Revising, wire.Revising{Hour: h, Records: w.messages(), Due: w.ReviseAt.UTC(), WaitsFor: m.waitsForImporter(h)})
		}
	}
	next, exists := m.Policy.nextHour(m)
	sourceTime := m.Partitions.clockFor(next, &m.Hours).second
	if s.Time = utc(sourceTime); !exists {
		return s
	}
	s.Open = []wire.OpenHour{{Hour: next, Records: m.Hours.Unpublished(next).messages(), WaitsFor: m.waits(next)}}
	if due := m.Partitions.lastHourPassed(sourceTime) - next + 1; due > 1 && len(s.Open[0].WaitsFor) == 0 {
		s.Problems = append(s.Problems, fmt.Sprintf("the gate is behind: the consumers have passed %s that it has yet to judge", words.Count(int64(due), "hour")))
	}
	open, _ := m.openHours()
	for _, h := range open {
		if h > next && len(s.Open) < maxListed {
			s.Open = append(s.Open, wire.OpenHour{
				Hour: h, Records: m.Hours.Unpublished(h).messages(), WaitsFor: []string{"hours become ready in order, and " + next.String() + " is not ready"},
			})
		}
	}
	return s
}

func (ps *Partitions) problems(commitsTopic string, now time.Time) []string {
	var unreported, behind []string
	for _, p := range ps.Active {
		if r := p.Report; r != nil && ps.caughtUpAt.Sub(r.At) > time.Minute {
			unreported = append(unreported, fmt.Sprintf("partition %s has not reported since %s: it has no consumer, or its consumer cannot read it; see /readyz on each instance", p.Label(), words.Second(r.At.Unix())))
		}
		if len(p.Missed) > 0 {
			behind = append(behind, fmt.Sprintf("partition %s is behind: %s, and hours have closed without it since %s",
				p.Label(), check.TimeOfPartition(p.latestTime()), p.Missed[0].Hour))
		}
	}
	problems := slices.Concat(firstFew(unreported, "partition"), firstFew(behind, "partition"), ps.hints())
	if ps.unread > 0 && !ps.writtenAt.IsZero() && now.Sub(ps.writtenAt) > time.Minute {
		problems = append(problems, fmt.Sprintf("the gate is behind: it has read %s up to what was written at %s, and has %s to go",
			commitsTopic, words.Second(ps.writtenAt.Unix()), words.Count(ps.unread, "offset")))
	}
	return problems
}

// hints says what a topic's recent messages all lack. One odd partition does not mean a wrong setting.
func (ps *Partitions) hints() (problems []string) {
	for _, p := range ps.Active {
		for _, hint := range cmp.Or(p.Report, &wire.Report{}).Hints {
			problem := "in topic " + p.Topic + ", " + hint
			if !slices.Contains(problems, problem) && !slices.ContainsFunc(ps.Active, func(o *partition) bool {
				return o.Topic == p.Topic && o.Report != nil && !ps.isQuiet(o) && o.Report.Time != 0 && !slices.Contains(o.Report.Hints, hint)
			}) {
				problems = append(problems, problem)
			}
		}
	}
	return firstFew(problems, "topic")
}

// Blocked returns what only an operator can put right, if anything.
func (m *Machine) Blocked() error {
	var lost []string
	for _, p := range m.Partitions.Active {
		if p.NeedsResync != nil {
			lost = append(lost, fmt.Sprintf("%s is known up to offset %d", p.Label(), p.Offset))
		}
	}
	if len(lost) == 0 {
		return m.importer.trouble()
	}
	return fmt.Errorf("commits are missing from %s, and later ones do not follow on (%s); run `hourgate resync %s` to import from there again",
		m.CommitsTopic, strings.Join(firstFew(lost, "partition"), ", "), m.Source.Name)
}

func utc(second int64) time.Time {
	if second == 0 {
		return time.Time{}
	}
	return time.Unix(second, 0).UTC()
}
