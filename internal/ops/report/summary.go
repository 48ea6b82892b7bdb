package report

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// Summary is one hour in a list.
type Summary struct {
	Hour    hour.Hour `json:"hour"`
	State   string    `json:"state"`
	Overdue bool      `json:"overdue,omitempty"`
	// Rejected says that an operator has ruled on a bad hour, so nobody need look at it again.
	Rejected bool         `json:"rejected,omitempty"`
	Ruling   *wire.Cause  `json:"ruling,omitempty"`
	Purged   bool         `json:"purged,omitempty"`
	Records  int64        `json:"records"`
	Stats    *event.Stats `json:"stats,omitempty"`
	// Findings are the checks that warned, failed or could not run.
	Findings []event.Check `json:"findings,omitempty"`
	WaitsFor []string      `json:"waits_for,omitempty"`
	// Loaders has the present state of every loader, and Loads the stored state of those that have started.
	Loaders []Load       `json:"loaders,omitempty"`
	Loads   []storedLoad `json:"loads,omitempty"`
	// Error says that the hour's manifest is damaged.
	Error string `json:"error,omitempty"`

	// Unruled has the failed checks of a bad verdict that stands, and that no operator has ruled on. Otherwise it is nil.
	Unruled []event.Check `json:"-"`
	// ChangedAt is when the revision got its verdict, or was published if it has none.
	ChangedAt   time.Time `json:"-"`
	Drift       *float64  `json:"-"`
	Quarantined int64     `json:"-"`
	SilentCount int       `json:"-"`
	// SilentHost is the first of them.
	SilentHost string `json:"-"`

	entry  catalog.Entry
	digest string
}

// Before returns the last n ready hours before one, oldest first.
func (r Reader) Before(before hour.Hour, n int) ([]Summary, error) {
	left := n
	return r.summaries(func(day hour.Span) (list, more bool) { return day.First < before, left > 0 }, func(h hour.Hour) bool {
		if h >= before || left == 0 {
			return false
		}
		left--
		return true
	})
}

// summaries returns some ready hours, oldest first. It goes back through the days, and asks wantsDay whether to
// list each and whether to go on. It then asks wants about the day's hours, newest first. That costs a listing
// for each day and for each loader's day, and opens only the files that the Reader's memory lacks.
func (r Reader) summaries(wantsDay func(hour.Span) (list, more bool), wants func(hour.Hour) bool) (all []Summary, err error) {
	days, err := r.catalog.Days()
	if err != nil {
		return nil, err
	}
	progress, err := r.loadProgress()
	if err != nil {
		return nil, err
	}
	for _, start := range slices.Backward(days) {
		if list, more := wantsDay(start.Day()); !more {
			break
		} else if list {
			day, err := r.day(start, wants, progress)
			if err != nil {
				return nil, err
			}
			all = append(all, day...)
		}
	}
	slices.Reverse(all)
	return all, nil
}

// day returns the wanted hours of a day, newest first. The state of a daily loader takes the other hours too.
func (r Reader) day(start hour.Hour, wants func(hour.Hour) bool, progress *wire.LoadProgress) (day []Summary, err error) {
	entries, err := r.catalog.SameDay(start)
	if err != nil {
		return nil, err
	}
	wanted, whole := map[hour.Hour]bool{}, slices.ContainsFunc(r.loaders, isDaily)
	for _, e := range slices.Backward(entries) {
		if wanted[e.Hour] = wants(e.Hour); wanted[e.Hour] || whole {
			s, err := r.summarise(e)
			if err != nil {
				return nil, err
			}
			day = append(day, s)
		}
	}
	err = r.addLoads(day, progress)
	return slices.DeleteFunc(day, func(s Summary) bool { return !wanted[s.Hour] }), err
}

func (r Reader) summarise(e catalog.Entry) (Summary, error) {
	s, err := r.memory.summaries.recall(r.catalog.Names.Manifest(e.Hour, e.Revision), version{e.Modified.UnixNano(), e.Size}, func() (Summary, error) {
		m, err := r.manifest(e)
		if err != nil {
			return Summary{}, err
		}
		judged, err := r.catalog.Judged(m)
		if err != nil && !errors.Is(err, store.ErrDamaged) { // The running checks will replace an earlier verdict that is lost.
			return Summary{}, err
		}
		return summaryOf(m, judged), nil
	})
	if errors.Is(err, store.ErrDamaged) { // It must not hide the other hours.
		s, err = Summary{Hour: e.Hour, State: StateUnknown, Error: err.Error()}, nil
	}
	s.entry = e
	return s, err
}

func (r Reader) manifest(e catalog.Entry) (*wire.Manifest, error) {
	m, err := r.catalog.Manifest(e.Hour, e.Revision)
	if m == nil && err == nil {
		err = fmt.Errorf("read %s: %w: it was listed, and then was gone", r.catalog.Store.URL(r.catalog.Names.Manifest(e.Hour, e.Revision)), store.ErrDamaged)
	}
	return m, err
}

func summaryOf(m, judged *wire.Manifest) Summary {
	s := Summary{
		Hour: m.Hour, State: string(m.Verdict()), Records: m.Stats.CountActual, Stats: new(m.Stats), Findings: checksThat(m, event.Fail, event.Error, event.Warn),
		Ruling: m.Ruling, Rejected: m.Ruling != nil && m.Ruling.Kind == wire.Reject, Purged: !m.PurgedAt.IsZero(),
		ChangedAt: later(m.ReadyAt, m.CheckedAt), Quarantined: m.Quarantined(), SilentCount: m.Findings.SilentCount, digest: m.Digest(),
	}
	if drift := catalog.Drift(m); drift != nil {
		s.Drift = new(*drift) // A copy, so that the manifest can be freed.
	}
	if len(m.SilentHosts) > 0 {
		s.SilentHost = m.SilentHosts[0]
	}
	if catalog.AwaitsRuling(judged) {
		s.Unruled = append([]event.Check{}, checksThat(judged, event.Fail, event.Error)...)
	}
	return s
}

func checksThat(m *wire.Manifest, statuses ...event.Status) (checks []event.Check) {
	for _, c := range m.Checks {
		if slices.Contains(statuses, c.Status) {
			checks = append(checks, c)
		}
	}
	return checks
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
