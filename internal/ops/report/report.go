// Package report gathers what storage says about hours, for the command line and the HTTP API.
package report

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// Source is what storage says about some hours of a source.
type Source struct {
	Name string `json:"source"`
	// UpdatedAt is when a gate last wrote its status; zero if none has.
	UpdatedAt time.Time     `json:"updated_at,omitzero"`
	Stale     bool          `json:"stale"`
	Problems  []string      `json:"problems,omitempty"`
	Notices   []wire.Notice `json:"notices,omitempty"`
	// TooLate counts the records that went to quarantine as too old to land, and that no hour lists yet.
	TooLate int64  `json:"too_late,omitempty"`
	Hours   []Hour `json:"hours"`
}

// Hour is one hour. Its State is a verdict, open, or unknown.
type Hour struct {
	Hour    hour.Hour `json:"hour"`
	State   string    `json:"state"`
	Records int64     `json:"records"`
	// Quarantined counts the messages that the manifest lists in quarantine.
	Quarantined int64           `json:"quarantined,omitempty"`
	WaitsFor    []string        `json:"waits_for,omitempty"`
	Manifest    *wire.Manifest  `json:"manifest,omitempty"`
	Revising    *wire.Revising  `json:"revising,omitempty"`
	Loads       []*wire.Receipt `json:"loads,omitempty"`
	// LoadsWait has a sentence for each loader that another holds back.
	LoadsWait []string `json:"loads_wait,omitempty"`

	// The rest is only in a report on one hour.
	Partitions []wire.PartitionStatus `json:"partitions,omitempty"`
	Running    []string               `json:"running_checks,omitempty"`
	Hosts      []catalog.Row          `json:"hosts,omitempty"`
	Revisions  []Revision             `json:"revisions,omitempty"`
}

// Reader gathers reports from storage alone.
type Reader struct {
	catalog catalog.Catalog
	source  *config.Source
	loaders []config.Loader
}

// NewReader returns the Reader of one source.
func NewReader(cfg *config.Config, source *config.Source, s store.Store) Reader {
	return Reader{catalog.Catalog{Store: s, Names: layout.For(cfg.Name, source)}, source, cfg.LoadersOf(source.Name)}
}

// Recent reports on the last n ready hours and the open ones.
func (r Reader) Recent(n int) (*Source, error) {
	status, err := r.catalog.Status()
	if err != nil {
		return nil, err
	}
	entries, err := r.catalog.Recent(n)
	if err != nil {
		return nil, err
	}
	var hours []hour.Hour
	for _, e := range entries {
		hours = append(hours, e.Hour)
	}
	if status != nil {
		for _, open := range status.Open {
			hours = append(hours, open.Hour)
		}
	}
	slices.Sort(hours)
	return r.report(status, slices.Compact(hours)...)
}

// One reports on one hour.
func (r Reader) One(h hour.Hour) (*Source, error) {
	status, err := r.catalog.Status()
	if err != nil {
		return nil, err
	}
	source, err := r.report(status, h)
	if err != nil {
		return nil, err
	}
	if report := &source.Hours[0]; report.Manifest != nil {
		err = r.explainReady(report)
	} else if status != nil && (report.State != "unknown" || len(report.WaitsFor) == 0) {
		err = r.explainOpen(report, status)
	}
	return source, err
}

func (r Reader) report(status *wire.Status, hours ...hour.Hour) (*Source, error) {
	if status == nil {
		status = &wire.Status{}
	}
	source := &Source{
		Name: r.source.Name, UpdatedAt: status.UpdatedAt, Stale: catalog.Stale(status),
		Problems: status.Problems, Notices: status.Notices, TooLate: status.TooLate, Hours: []Hour{},
	}
	for _, h := range hours {
		report, err := r.hour(status, h)
		if errors.Is(err, store.ErrDamaged) { // It must not hide the other hours.
			report, source.Problems = Hour{Hour: h, State: "unknown", WaitsFor: []string{err.Error()}}, append(source.Problems, err.Error())
		} else if err != nil {
			return nil, err
		}
		source.Hours = append(source.Hours, report)
	}
	return source, nil
}

func (r Reader) hour(status *wire.Status, h hour.Hour) (Hour, error) {
	m, err := r.catalog.Latest(h)
	if err != nil {
		return Hour{}, err
	}
	if m == nil {
		for _, open := range status.Open {
			if open.Hour == h {
				return Hour{Hour: h, State: "open", Records: open.Records, WaitsFor: open.WaitsFor}, nil
			}
		}
		return Hour{Hour: h, State: "unknown"}, nil
	}
	report := Hour{Hour: h, State: string(m.Verdict()), Records: m.Stats.CountActual, Quarantined: m.Quarantined(), Manifest: m}
	for _, revising := range status.Revising {
		if revising.Hour == h {
			report.Revising = &revising
		}
	}
	loaded := map[string]bool{}
	for _, loader := range r.loaders {
		if receipt, err := r.catalog.Receipt(loader.Name, h); err != nil {
			return Hour{}, err
		} else if receipt != nil {
			report.Loads = append(report.Loads, receipt)
			loaded[loader.Name] = receipt.Loaded(m)
		}
	}
	for _, loader := range r.loaders {
		first := slices.DeleteFunc(slices.Clone(loader.After), func(name string) bool { return loaded[name] })
		if len(first) > 0 && !loaded[loader.Name] && m.Verdict() == event.Good {
			report.LoadsWait = append(report.LoadsWait, fmt.Sprintf("Loader %s waits until %s has succeeded.", loader.Name, strings.Join(first, " and ")))
		}
	}
	return report, nil
}
