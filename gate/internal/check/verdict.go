package check

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/wire"
)

// rulingCheck is the name under which an operator's accept or reject is listed among the checks. That way the
// verdict always follows from the checks alone.
const rulingCheck = "operator"

// Conclude gives a revision its verdict, from its checks and any ruling. It is good if no check failed or erred.
func Conclude(m *wire.Manifest, now time.Time) {
	m.Checks = slices.DeleteFunc(slices.Clone(m.Checks), func(c event.Check) bool { return c.Name == rulingCheck })
	for i, c := range m.Checks {
		limit, accepted := m.Accepted[c.Name]
		if accepted && math.Abs(c.Value) <= limit && c.Status == event.Fail && (c.Name != "coverage" || !hasNewFlaw(m.Findings)) {
			excuse(&m.Checks[i])
		}
	}
	if r := m.Ruling; r != nil {
		c := event.Check{Name: rulingCheck, Status: event.Pass, Message: fmt.Sprintf("accepted by %s: %s", r.By, r.Reason)}
		if r.Kind == wire.Reject {
			c.Status, c.Message = event.Fail, fmt.Sprintf("rejected by %s: %s", r.By, r.Reason)
		}
		m.Checks = append(m.Checks, c)
	}
	m.Stats.Verdict, m.CheckedAt = event.Good, now.UTC()
	if slices.ContainsFunc(m.Checks, func(c event.Check) bool { return c.Status == event.Fail || c.Status == event.Error }) {
		m.Stats.Verdict = event.Bad
	}
}

// Rule concludes a revision that an operator accepts or rejects. No check runs again.
func Rule(m *wire.Manifest, ruling wire.Cause, now time.Time) {
	if m.Ruling = &ruling; ruling.Kind == wire.Accept {
		dropFlawed(m)
		accepted := map[string]float64{}
		maps.Copy(accepted, m.Accepted)
		for i, result := range m.Checks {
			if result.Status == event.Fail && result.Name != rulingCheck {
				accepted[result.Name] = math.Abs(result.Value)
			} else if result.Status == event.Error { // An error has no value to accept, so later revisions are not excused.
				excuse(&m.Checks[i])
			}
		}
		m.Accepted = accepted
	}
	Conclude(m, now)
}

// Mismatched judges a revision again, now that its folder is known to differ from it in these ways.
func Mismatched(source *config.Source, m *wire.Manifest, mismatches []wire.Flaw) {
	m.Findings.Mismatches = mismatches
	m.Checks[slices.IndexFunc(m.Checks, func(c event.Check) bool { return c.Name == "coverage" })] = Coverage(source, m)
	if m.Verdict() != event.Pending {
		Conclude(m, m.CheckedAt)
	}
}

const excused = " (accepted)"

func excuse(c *event.Check) { c.Status, c.Message = event.Warn, c.Message+excused }

// WasExcused reports whether a check would have made its hour bad, but for an accept.
func WasExcused(c event.Check) bool {
	return c.Status == event.Warn && strings.HasSuffix(c.Message, excused)
}

// dropFlawed takes the missing and damaged files out of an accepted revision, so that it can be loaded.
func dropFlawed(m *wire.Manifest) {
	m.Findings.Excused = slices.Concat(m.Findings.Mismatches, m.Findings.Uncounted)
	m.Files = slices.DeleteFunc(m.Files, func(f wire.File) bool {
		flawed := slices.ContainsFunc(m.Findings.Excused, func(flaw wire.Flaw) bool { return flaw.Name == f.Name })
		if flawed {
			m.Findings.Dropped = append(slices.Clip(m.Findings.Dropped), f)
		}
		return flawed
	})
}

// hasNewFlaw reports whether something is wrong with a file that no accept has seen. The number of
// reasons to fail coverage does not show that, since another reason may have gone meanwhile.
func hasNewFlaw(found wire.Findings) bool {
	return slices.ContainsFunc(slices.Concat(found.Mismatches, found.Uncounted), func(flaw wire.Flaw) bool {
		return !slices.ContainsFunc(found.Dropped, func(f wire.File) bool { return f.Name == flaw.Name }) &&
			!slices.ContainsFunc(found.Excused, func(excused wire.Flaw) bool { return excused.Name == flaw.Name })
	})
}
