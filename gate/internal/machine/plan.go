package machine

import (
	"maps"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/stats"
)

// Plan is what the driver is to do, in this order, once it has stored the plan with the state.
// Doing any of it twice is harmless, except the events.
type Plan struct {
	Books map[hour.Hour]*Book `json:"books,omitempty"`
	// Quarantine moves files out of staging.
	Quarantine []Move `json:"quarantine,omitempty"`
	// TooLate counts the records of those files that came too late to land.
	TooLate int64         `json:"too_late,omitempty"`
	Publish *Publication  `json:"publish,omitempty"`
	Events  []event.Event `json:"events,omitempty"`
}

// Move is a rename.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Publication makes an hour's folder, tables and flags match a manifest, which may say that it is purged.
type Publication struct {
	Manifest *wire.Manifest `json:"manifest"`
	Moves    []Move         `json:"moves,omitempty"`
	// Flags is those to raise, whichever owner carries the plan out. The first release left it nil.
	Flags *config.Flags `json:"flags,omitempty"`
	// Figures is nil if they are as last published.
	Figures *Figures `json:"figures,omitempty"`
}

// Figures is an hour's detail.
type Figures struct {
	Rows []stats.Row `json:"rows"`
	Gaps wire.Gaps   `json:"gaps"`
}

// saveEvery bounds how much of the commits topic a new owner reads again.
const saveEvery = 5 * time.Minute

// Step returns the next plan, or nil if there is nothing to do yet. A plan publishes one revision
// at most, so call it until it returns nil.
func (m *Machine) Step(now time.Time) (*Plan, error) {
	plan := &Plan{}
	m.askImporter(now)
	m.dropUnlistedTopics(now)
	m.prunePassings()
	m.settleDebts(now)
	if err := m.findBeginning(); err != nil {
		return nil, err
	}
	commands := len(m.state.Commands)
	for _, step := range []func(*Plan, time.Time) error{m.concludeNext, m.obeyNext, m.closeNext, m.reviseNext, m.purgeNext} {
		if plan.Publish != nil {
			break
		}
		if err := unlessRebuilding(step(plan, now)); err != nil {
			return nil, err
		}
	}
	crowded := m.Crowded()
	if err := m.books.settle(); err != nil {
		return nil, err
	}
	m.books.trim()
	wait := saveEvery
	if len(m.moves) > 0 {
		wait = min(wait, m.Source.Readiness.IdleAfter/2)
	}
	if plan.Publish == nil && len(m.state.Commands) == commands && !crowded && (m.unsavedSince.IsZero() || now.Sub(m.unsavedSince) < wait) {
		return nil, nil
	}
	return m.complete(plan), nil
}

// Crowded reports that memory calls for a Step before more commits.
func (m *Machine) Crowded() bool { return m.books.crowded() }

// Save returns a plan that only stores what has changed.
func (m *Machine) Save() *Plan { return m.complete(&Plan{}) }

func (m *Machine) complete(plan *Plan) *Plan {
	if p := plan.Publish; p != nil {
		p.Flags = &m.Source.Flags
		maps.Copy(m.state.FlagRoles, p.Flags.Roles())
		for name, role := range m.state.FlagRoles {
			if role != "ready" {
				p.Manifest.Flags = union(p.Manifest.Flags, []string{name})
			}
		}
		m.state.Revisions[p.Manifest.Hour] = p.Manifest.Revision
	}
	plan.Books, plan.Quarantine, plan.TooLate = m.books.takeChanged(), m.moves, m.tooLate
	m.moves, m.tooLate, m.unsavedSince = nil, 0, time.Time{}
	return plan
}

// Keeps reports whether a stored book may still be needed.
func (m *Machine) Keeps(book hour.Hour) bool { return !m.isFinal(book + 1) }
