package machine

import (
	"path"
	"slices"
	"time"

	"github.com/hourgate/hourgate/internal/wire"
)

// purgeByHand deletes a ready hour's records, those that wait for its next revision too. From now on its late
// records are dropped. It can be repeated.
func (m *Machine) purgeByHand(c wire.Command, now time.Time) Action {
	previous, question := m.latest(c.Hour)
	if question != nil {
		return question
	} else if previous == nil {
		return refuse("hour %s is not ready", c.Hour)
	}
	w := m.Hours.Unpublished(c.Hour)
	for _, f := range w.Staged {
		m.drop(f)
	}
	m.Hours.Dropped = append(m.Hours.Dropped, w.Quarantined...) // They go with the hour's quarantine folder.
	delete(m.Hours.Work, c.Hour)
	m.Hours.PurgedByHand = m.Hours.PurgedByHand.With(c.Hour.Alone())

	purged := purgedCopy(previous, now)
	if purged.Purge == nil {
		purged.Purge = &c.Cause
	}
	return m.plan(&Revision{Manifest: purged})
}

func purgedCopy(latest *wire.Manifest, now time.Time) *wire.Manifest {
	purged := latest.Copy(latest.Source, latest.Hour)
	if purged.PurgedAt.IsZero() {
		purged.PurgedAt = now.UTC()
	}
	return purged
}

// drop has the next plan delete a staged file.
func (m *Machine) drop(f wire.File) {
	m.next.Delete = append(m.next.Delete, f)
	m.Hours.Dropped = append(m.Hours.Dropped, f)
}

// purgeQuarantined deletes some files from an hour's quarantine. They hold records of purged hours, which had
// come too late to land. The hour keeps its revision and its verdict.
func (m *Machine) purgeQuarantined(c wire.Command) Action {
	latest, question := m.latest(c.Hour)
	if question != nil {
		return question
	}
	takeOut := func(from, into *[]wire.File) {
		*from = slices.DeleteFunc(*from, func(f wire.File) bool {
			named := slices.Contains(c.Files, path.Base(f.Name))
			if named {
				m.next.Delete, *into = append(m.next.Delete, f), append(slices.Clip(*into), f)
			}
			return named
		})
	}
	if takeOut(&m.Hours.TooLate, &m.Hours.Dropped); latest == nil {
		return nil
	}
	amended := latest.Copy(m.Source.Name, c.Hour)
	takeOut(&amended.Quarantine, &amended.Deleted)
	return m.plan(&Revision{Manifest: amended, OnlyManifest: true})
}
