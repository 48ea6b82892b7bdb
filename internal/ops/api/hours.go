package api

import (
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/wire"
)

const (
	usualPage = 168
	maxPage   = 1000

	// An hour's state is its verdict, or one of these.
	stateOpen     = "open"
	stateImported = "imported"
)

// summary is one hour in a list.
type summary struct {
	Hour    hour.Hour `json:"hour"`
	State   string    `json:"state"`
	Overdue bool      `json:"overdue,omitempty"`
	// Rejected says that an operator has ruled on a bad hour, so nobody need look at it again.
	Rejected bool         `json:"rejected,omitempty"`
	Records  int64        `json:"records"`
	Stats    *event.Stats `json:"stats,omitempty"`
	// Findings are the checks that warned, failed or could not run.
	Findings []event.Check `json:"findings,omitempty"`
	WaitsFor []string      `json:"waits_for,omitempty"`
	Loads    []load        `json:"loads,omitempty"`
}

type load struct {
	Loader   string         `json:"loader"`
	State    wire.LoadState `json:"state"`
	Warnings int            `json:"warnings,omitempty"` // How many. The hour's own answer has the sentences.
	Revision int            `json:"revision"`
}

type hoursPage struct {
	Source string    `json:"source"`
	Hours  []summary `json:"hours"`
	// Next is relative to the request, so it holds behind a proxy.
	Next string `json:"next,omitempty"`
}

func (s sources) hours(r *http.Request) (any, error) {
	one, err := s.named(r)
	if err != nil {
		return nil, err
	}
	limit, err := count(r, "limit", usualPage, maxPage)
	if err != nil {
		return nil, err
	}
	before := hour.Hour(math.MaxInt64)
	if query := r.URL.Query(); query.Has("before") {
		if before, err = hour.Parse(query.Get("before")); err != nil {
			return nil, refuse(http.StatusBadRequest, "before: %w", err)
		}
	}
	return one.page(before, limit)
}

// page lists the newest hours before one. A ready hour hides an open one, and both an imported one.
func (s *source) page(before hour.Hour, limit int) (*hoursPage, error) {
	status, err := s.catalog.Status() // First, so that an hour which closes meanwhile is in one of the two.
	if err != nil {
		return nil, err
	}
	ready, err := s.readyBefore(before, limit+1)
	if err != nil {
		return nil, err
	}
	history, err := s.history()
	if err != nil {
		return nil, err
	}
	open := map[hour.Hour]wire.OpenHour{}
	if status != nil {
		for _, o := range status.Open {
			open[o.Hour] = o
		}
	}
	hours := slices.Concat(slices.Collect(maps.Keys(ready)), slices.Collect(maps.Keys(open)), slices.Collect(maps.Keys(history)))
	hours = slices.DeleteFunc(hours, func(h hour.Hour) bool { return h >= before })
	slices.Sort(hours)
	slices.Reverse(hours)
	page := &hoursPage{Source: s.config.Name, Hours: []summary{}}
	if hours = slices.Compact(hours); len(hours) > limit {
		hours, page.Next = hours[:limit], fmt.Sprintf("hours?before=%s&limit=%d", hours[limit-1], limit)
	}
	receipts := listings{}
	for _, h := range hours {
		var line summary
		if entry, ok := ready[h]; ok {
			if line, err = s.summarise(entry); err != nil {
				return nil, err
			}
			if line.Loads, err = s.loads(h, receipts); err != nil {
				return nil, err
			}
		} else if o, ok := open[h]; ok {
			line = summary{Hour: h, State: stateOpen, Overdue: h <= s.due(), Records: o.Records, WaitsFor: o.WaitsFor}
		} else {
			line = summary{Hour: h, State: stateImported, Records: history[h].CountActual, Stats: new(history[h])}
		}
		page.Hours = append(page.Hours, line)
	}
	return page, nil
}

// readyBefore lists days, newest first, until it has enough hours.
func (s *source) readyBefore(before hour.Hour, enough int) (map[hour.Hour]catalog.Entry, error) {
	days, err := s.catalog.Days()
	if err != nil {
		return nil, err
	}
	ready := map[hour.Hour]catalog.Entry{}
	for i := len(days) - 1; i >= 0 && len(ready) < enough; i-- {
		if days[i] >= before {
			continue
		}
		entries, err := s.catalog.SameDay(days[i])
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if e.Hour < before {
				ready[e.Hour] = e
			}
		}
	}
	return ready, nil
}
