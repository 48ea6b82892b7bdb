package api

import (
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/report"
	"github.com/hourgate/hourgate/internal/wire"
)

const (
	usualPage = 168
	maxPage   = 1000
)

type hoursPage struct {
	Source string           `json:"source"`
	Hours  []report.Summary `json:"hours"`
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
	summaries, err := s.reader.Before(before, limit+1)
	if err != nil {
		return nil, err
	}
	history, err := s.reader.History()
	if err != nil {
		return nil, err
	}
	open := map[hour.Hour]wire.OpenHour{}
	if status != nil {
		for _, o := range status.Open {
			open[o.Hour] = o
		}
	}
	ready := map[hour.Hour]report.Summary{}
	for _, one := range summaries {
		ready[one.Hour] = one
	}
	hours := slices.Concat(slices.Collect(maps.Keys(ready)), slices.Collect(maps.Keys(open)), slices.Collect(maps.Keys(history)))
	hours = slices.DeleteFunc(hours, func(h hour.Hour) bool { return h >= before })
	slices.Sort(hours)
	slices.Reverse(hours)
	page := &hoursPage{Source: s.config.Name, Hours: []report.Summary{}}
	if hours = slices.Compact(hours); len(hours) > limit {
		hours, page.Next = hours[:limit], fmt.Sprintf("hours?before=%s&limit=%d", hours[limit-1], limit)
	}
	for _, h := range hours {
		line, isReady := ready[h]
		if o, isOpen := open[h]; !isReady && isOpen {
			line = s.open(o)
		} else if !isReady {
			line = report.Summary{Hour: h, State: report.StateImported, Records: history[h].CountActual, Stats: new(history[h])}
		}
		page.Hours = append(page.Hours, line)
	}
	return page, nil
}

func (s *source) open(o wire.OpenHour) report.Summary {
	return report.Summary{Hour: o.Hour, State: report.StateOpen, Overdue: o.Hour <= s.due(), Records: o.Records, WaitsFor: o.WaitsFor}
}
