package machine

import (
	"time"

	"github.com/hourgate/hourgate/internal/hour"
)

// purgeNext purges the oldest hour that ended more than retention ago. Going in order lets one
// hour stand for all that are purged.
func (m *Machine) purgeNext(now time.Time) Action {
	idleAfter, last := m.Source.Readiness.IdleAfter, hour.Of(now.Add(-m.Source.Retention))-1
	if ask := m.asked.expired; ask != nil && !m.listedAt.Equal(now) {
		m.expired, m.listedAt, m.listedUpTo = ask.Answer, now, ask.Last
	} else if m.Source.Retention != 0 && len(m.expired) == 0 && m.listedUpTo != last && now.Sub(m.listedAt) >= idleAfter {
		m.asked.expired = &AskExpired{First: hour.Of(time.Time{}), Last: last}
		if m.Hours.Purged != nil {
			m.asked.expired.First = *m.Hours.Purged + 1
		}
		return m.asked.expired
	}
	// Files in staging and checks under way go first. A recount can be dropped.
	if len(m.expired) == 0 || m.Hours.Checking[m.expired[0]] != 0 || m.Hours.anyUpTo(m.expired[0], func(w *Work) bool { return w.messages() > 0 }) {
		return nil
	}
	h := m.expired[0]
	latest, question := m.latest(h)
	if question != nil {
		return question
	}
	// In a backlog that is older than retention, whoever is told of an hour should still find it.
	if latest == nil || now.Sub(latest.CheckedAt) < idleAfter {
		m.expired, m.listedUpTo = nil, 0
		return nil
	}
	m.Hours.Purged, m.expired = &h, m.expired[1:]
	return m.plan(&Revision{Manifest: purgedCopy(latest, now)})
}
