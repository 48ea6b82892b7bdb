package api

import (
	"net/http"
	"strconv"
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/report"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/wire"
)

// slack is how long past its longest wait an hour may stay open before it is overdue.
const slack = 15 * time.Minute

// source is one source's view of storage.
type source struct {
	config  *config.Source
	loaders []config.Loader
	catalog catalog.Catalog
	reader  report.Reader
	memory  *memory
}

// due is the latest hour that should be ready by now.
func (s *source) due() hour.Hour {
	r := s.config.Readiness
	return hour.Of(time.Now().Add(-r.Grace-r.MaxWait-slack)) - 1
}

// sources answers the JSON routes.
type sources struct {
	all      []*source
	problems func() []string
}

func routeJSON(mux *http.ServeMux, in Instance) {
	s, shared := sources{problems: in.Problems}, newMemory(len(in.Config.Sources))
	for i := range in.Config.Sources {
		c := &in.Config.Sources[i]
		polled := catalog.ForPolling(in.Store, layout.For(in.Config.Name, c))
		s.all = append(s.all, &source{
			config: c, loaders: in.Config.LoadersOf(c.Name), memory: shared,
			catalog: polled, reader: report.NewReader(in.Config, c, polled.Store),
		})
	}
	a := newAnswers()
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

// overview is where a source stands.
type overview struct {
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
	all := make([]overview, len(s.all))
	for i, one := range s.all {
		all[i] = overview{Name: one.config.Name, Stale: true, Due: one.due()}
		if err := one.describe(&all[i]); err != nil {
			all[i].Error = err.Error()
		}
	}
	return map[string]any{"now": time.Now().UTC().Truncate(time.Second), "problems": append([]string{}, s.problems()...), "sources": all}, nil
}

func (s *source) describe(o *overview) error {
	status, err := s.catalog.Status()
	if status == nil {
		return err
	}
	o.UpdatedAt, o.Stale, o.Problems, o.Notices = status.UpdatedAt, catalog.Stale(status), status.Problems, status.Notices
	o.TooLate = status.TooLate
	last, err := s.catalog.Recent(1)
	if len(last) > 0 {
		o.LastReady = &last[0].Hour
	}
	for _, open := range status.Open {
		if open.Hour <= o.Due && (o.LastReady == nil || open.Hour > *o.LastReady) {
			o.Overdue = &open
			return err
		}
	}
	if o.LastReady != nil && *o.LastReady < o.Due {
		o.Overdue = &wire.OpenHour{Hour: *o.LastReady + 1, WaitsFor: []string{"the gate knows of no record in it"}}
	}
	return err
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
