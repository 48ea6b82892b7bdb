package api

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/attention"
	"github.com/hourgate/hourgate/internal/ops/report"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/wire"
)

// source is one source's view of storage.
type source struct {
	config   *config.Source
	catalog  catalog.Catalog
	reader   report.Reader
	standing *poll[*report.Standing]
}

// due is the latest hour that should be ready by now.
func (s *source) due() hour.Hour {
	r := s.config.Readiness
	return hour.Of(time.Now().Add(-r.Grace-r.MaxWait-attention.Slack)) - 1
}

// sources answers the JSON routes.
type sources struct {
	all      []*source
	instance Instance
	finder   attention.Finder
	groups   *poll[[]string] // The Kafka groups that have members. It is nil if there are no loaders or webhooks to ask about.
}

func newSources(in Instance) sources {
	s := sources{instance: in, finder: attention.Finder{Config: in.Config, Commands: report.CommandsFor(in.ConfigFile)}}
	memory := report.NewMemory(len(in.Config.Sources))
	for i := range in.Config.Sources {
		c := &in.Config.Sources[i]
		reader := report.NewReader(in.Config, c, in.Store).Polling(memory)
		reader.Commands = s.finder.Commands
		s.all = append(s.all, &source{config: c, catalog: reader.Catalog(), reader: reader, standing: &poll[*report.Standing]{read: reader.Standing}})
	}
	if in.Kafka != nil && len(in.Config.Loaders)+len(in.Config.Webhooks) > 0 {
		s.groups = &poll[[]string]{read: func() ([]string, error) { return in.Kafka.ActiveGroups(context.Background()) }}
	}
	return s
}

func (s sources) route(mux *http.ServeMux) {
	a := newAnswers()
	mux.Handle("GET /api/v1/overview", a.limit(func(w http.ResponseWriter, _ *http.Request) { newAnswer(s.overview(), nil).write(w) }))
	mux.Handle("GET /api/v1/sources", a.handle(s.list))
	mux.Handle("GET /api/v1/sources/{source}/hours", a.handle(s.hours))
	mux.Handle("GET /api/v1/sources/{source}/hours/{hour}", a.handle(s.hour))
	mux.HandleFunc("GET /api/", func(w http.ResponseWriter, r *http.Request) {
		newAnswer(nil, refuse(http.StatusNotFound, "there is no route %.200q; begin at /api/v1/sources", r.URL.Path)).write(w)
	})
}

func (s sources) named(r *http.Request) (*source, error) {
	for _, one := range s.all {
		if one.config.Name == r.PathValue("source") {
			return one, nil
		}
	}
	return nil, refuse(http.StatusNotFound, "there is no source %.80q; /api/v1/sources lists them", r.PathValue("source"))
}

// sourceState is where a source stands.
type sourceState struct {
	Name      string        `json:"source"`
	UpdatedAt time.Time     `json:"updated_at,omitzero"`
	Stale     bool          `json:"stale"`
	Problems  []string      `json:"problems,omitempty"`
	Notices   []wire.Notice `json:"notices,omitempty"`
	TooLate   int64         `json:"too_late,omitempty"`
	LastReady *hour.Hour    `json:"last_ready,omitempty"`
	Due       hour.Hour     `json:"due"`
	// Overdue is the oldest hour that should be ready and is not.
	Overdue *wire.OpenHour `json:"overdue,omitempty"`
	// Error is why storage could not be read. One source's does not hide the others.
	Error string `json:"error,omitempty"`
}

func (s sources) list(*http.Request) (any, error) {
	all := make([]sourceState, len(s.all))
	for i, one := range s.all {
		var last *hour.Hour
		status, err := one.catalog.Status()
		if status != nil {
			var entries []catalog.Entry
			if entries, err = one.catalog.Recent(1); len(entries) > 0 {
				last = &entries[0].Hour
			}
		}
		if all[i] = one.describe(status, last); err != nil {
			all[i].Error = err.Error()
		}
	}
	return map[string]any{"now": time.Now().UTC().Truncate(time.Second), "problems": append([]string{}, s.instance.Problems()...), "sources": all}, nil
}

// describe takes the gate's status and the latest ready hour, each of which may be nil.
func (s *source) describe(status *wire.Status, last *hour.Hour) sourceState {
	o := sourceState{Name: s.config.Name, Stale: catalog.Stale(status), LastReady: last, Due: s.due()}
	if status == nil {
		return o
	}
	o.UpdatedAt, o.Problems, o.Notices, o.TooLate = status.UpdatedAt, status.Problems, status.Notices, status.TooLate
	for _, open := range status.Open {
		if open.Hour <= o.Due && (last == nil || open.Hour > *last) {
			o.Overdue = &open
			return o
		}
	}
	if last != nil && *last < o.Due {
		o.Overdue = &wire.OpenHour{Hour: *last + 1, WaitsFor: []string{"the gate knows of no record in it"}}
	}
	return o
}

// count reads a query parameter that lies between 1 and most.
func count(r *http.Request, name string, usual, most int) (int, error) {
	if !r.URL.Query().Has(name) {
		return usual, nil
	}
	text := r.URL.Query().Get(name)
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > most {
		return 0, refuse(http.StatusBadRequest, "%s must be a number from 1 to %d, not %.40q", name, most, text)
	}
	return n, nil
}
