package report

import (
	"errors"
	"path"
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// Standing is all that is needed to tell whether a source needs somebody.
type Standing struct {
	Source *config.Source
	// At is when it was read.
	At time.Time
	// Status is nil if no gate has run, or if StatusError says that its file is damaged.
	Status      *wire.Status
	StatusError error
	Stale       bool
	// Hours are the ready ones of catalog.Watched, oldest first.
	Hours []Summary
	// Lost is the hours among those, or just after them, that were published and whose manifests are gone.
	Lost hour.Spans
	// Next is the hour that must become ready next. It is nil for a source that has never started.
	Next *hour.Hour
}

// Latest returns the latest ready hour, or nil.
func (s *Standing) Latest() *Summary {
	if len(s.Hours) == 0 {
		return nil
	}
	return &s.Hours[len(s.Hours)-1]
}

// Standing reads where the source stands.
func (r Reader) Standing() (*Standing, error) {
	s := &Standing{Source: r.source, At: time.Now()}
	// The status comes first, so that an hour which closes meanwhile is either open in it or listed as ready.
	if s.Status, s.StatusError = r.catalog.Status(); s.StatusError != nil && !errors.Is(s.StatusError, store.ErrDamaged) {
		return nil, s.StatusError
	}
	s.Stale = catalog.Stale(s.Status)
	var watched *hour.Span // Unknown until the latest hour is found.
	var err error
	s.Hours, err = r.summaries(func(day hour.Span) (list, more bool) { return true, watched == nil || day.Last >= watched.First }, func(h hour.Hour) bool {
		if watched == nil {
			watched, s.Next = new(catalog.Watched(r.source, h)), new(h+1)
			if s.Status != nil && s.Status.Replay { // Its latest hour may be a wrong date, years after the others.
				watched.First = 0
			}
		}
		return watched.Has(h)
	})
	if err != nil {
		return s, err
	} else if s.Next != nil {
		return s, r.findLost(s)
	}
	origin, err := store.Load[wire.Origin](r.catalog.Store, path.Join(r.catalog.Names.Origin(), "origin.json"))
	if origin != nil {
		s.Next = new(hour.Of(origin.Created))
	}
	return s, err
}

// findLost looks into each run of hours that have no manifest. Those that the gate passed over have no row in the
// hourly table either, so they cost one read a run.
func (r Reader) findLost(s *Standing) error {
	for i, ready := range s.Hours {
		end := ready.Hour
		if i+1 < len(s.Hours) {
			end = s.Hours[i+1].Hour
		} else if s.Status != nil && len(s.Status.Open) > 0 {
			end = s.Status.Open[0].Hour
		}
		for h := ready.Hour + 1; h < end; h++ {
			if revision, err := r.catalog.TableRevision(h); err != nil {
				return err
			} else if revision == 0 {
				break
			}
			s.Lost, *s.Next = s.Lost.With(h.Alone()), max(*s.Next, h+1)
		}
	}
	return nil
}
