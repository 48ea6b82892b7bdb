package api

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/report"
	"github.com/hourgate/hourgate/internal/wire"
)

const (
	usualRows = 100
	maxRows   = 10_000
)

// detail is the hour of `status SOURCE HOUR --json`, with its gaps.
type detail struct {
	Source string `json:"source"`
	Stale  bool   `json:"stale"`
	report.Hour
	Overdue    bool         `json:"overdue,omitempty"`
	Imported   *event.Stats `json:"imported,omitempty"`
	HostsTotal int          `json:"hosts_total"`
	Gaps       []wire.Gap   `json:"gaps,omitempty"`
	GapsTotal  int64        `json:"gaps_total"`
}

func (s sources) hour(r *http.Request) (any, error) {
	one, err := s.named(r)
	if err != nil {
		return nil, err
	}
	h, err := hour.Parse(r.PathValue("hour"))
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "%w", err)
	}
	rows, err := count(r, "rows", usualRows, maxRows)
	if err != nil {
		return nil, err
	}
	return one.detail(h, rows)
}

func (s *source) detail(h hour.Hour, rows int) (*detail, error) {
	found, err := s.reader.One(h)
	if err != nil {
		return nil, err
	}
	d := &detail{Source: found.Name, Stale: found.Stale, Hour: found.Hours[0]}
	if d.State == stateOpen {
		d.Overdue = h <= s.due()
		return d, nil
	}
	if d.Manifest == nil {
		history, err := s.history()
		if err != nil {
			return nil, err
		}
		stats, ok := history[h]
		if !ok {
			return nil, refuse(http.StatusNotFound, "source %s has no hour %s: %s", d.Source, h,
				cmp.Or(strings.Join(d.WaitsFor, "; "), "the gate knows of no record in it"))
		}
		d.Hour, d.Imported = report.Hour{Hour: h, State: stateImported, Records: stats.CountActual}, &stats
		return d, nil
	}
	d.HostsTotal, d.Hosts = len(d.Hosts), d.Hosts[:min(rows, len(d.Hosts))]
	gaps, err := s.catalog.Gaps(h)
	if gaps != nil {
		slices.SortStableFunc(gaps.Gaps, func(a, b wire.Gap) int { return cmp.Compare(b.InHour, a.InHour) })
		d.GapsTotal, d.Gaps = gaps.Total, gaps.Gaps[:min(rows, len(gaps.Gaps))]
	}
	return d, err
}
