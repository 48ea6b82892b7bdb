package machine

import (
	"time"

	"github.com/hourgate/hourgate/internal/hour"
)

// purgeNext purges the oldest hour that ended more than retention ago. Going in order lets one
// hour stand for all that are purged.
func (m *Machine) purgeNext(plan *Plan, now time.Time) (err error) {
	if m.Source.Retention == 0 || m.Whole {
		return nil
	}
	idleAfter := m.Source.Readiness.IdleAfter
	if len(m.expired) == 0 && now.Sub(m.listedAt) >= idleAfter {
		first := hour.Of(time.Time{})
		if m.state.Purged != nil {
			first = *m.state.Purged + 1
		}
		m.listedAt = now
		if m.expired, err = m.world.Ready(first, hour.Of(now.Add(-m.Source.Retention))-1); err != nil {
			return err
		}
	}
	if len(m.expired) == 0 || m.hasWorkUpTo(m.expired[0]) {
		return nil
	}
	h := m.expired[0]
	latest, err := m.latest(h)
	if err != nil {
		return err
	}
	// In a backlog that is older than retention, whoever is told of an hour should still find it.
	if latest == nil || now.Sub(latest.CheckedAt) < idleAfter {
		m.expired = nil
		return nil
	}
	purged := *latest
	purged.PurgedAt = now.UTC()
	plan.Publish, m.state.Purged, m.expired = &Publication{Manifest: &purged}, &h, m.expired[1:]
	return nil
}

// hasWorkUpTo reports files in staging or checks under way. A recount can be dropped.
func (m *Machine) hasWorkUpTo(last hour.Hour) bool {
	for h, w := range m.state.Hours {
		if h <= last && w.messages() > 0 {
			return true
		}
	}
	return m.state.Checking[last] != 0
}
