package api

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/ops/attention"
	"github.com/hourgate/hourgate/internal/ops/report"
	"github.com/hourgate/hourgate/internal/storage/store"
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
	Loss       []hostLoss   `json:"loss,omitempty"`
	LossTotal  int          `json:"loss_total,omitempty"`
	// LastWeek is count_unique of the same hour a week earlier, if that is known.
	LastWeek *int64        `json:"last_week,omitempty"`
	Next     []report.Step `json:"next,omitempty"`
	// Damaged names the hour's files that could not be read. What they hold is left out.
	Damaged []string `json:"damaged,omitempty"`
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
	d := &detail{Source: found.Name, Stale: found.Stale, Hour: found.Hours[0], Damaged: found.Damaged}
	d.Next = attention.Steps(s.reader.Commands, found)
	history, err := s.reader.History()
	if err := d.unlessDamaged(err); err != nil {
		return nil, err
	}
	if d.LastWeek, err = s.uniqueIn(h-hour.Week, history); err != nil {
		return nil, err
	}
	switch stats, imported := history[h]; {
	case d.State == report.StateOpen:
		d.Overdue = h <= s.due()
	case d.Manifest != nil:
		return d, d.unlessDamaged(s.addLoss(d, rows))
	case d.Error != "":
	case imported:
		d.Hour, d.Imported = report.Hour{Hour: h, State: report.StateImported, Records: stats.CountActual}, &stats
	default:
		return nil, refuse(http.StatusNotFound, "source %s has no hour %s: %s", d.Source, h,
			cmp.Or(strings.Join(d.WaitsFor, "; "), "the gate knows of no record in it"))
	}
	return d, nil
}

func (d *detail) unlessDamaged(err error) error {
	if errors.Is(err, store.ErrDamaged) {
		d.Damaged = append(d.Damaged, err.Error())
		return nil
	}
	return err
}

// uniqueIn returns an hour's count_unique, be the hour good, bad or imported, or nil.
func (s *source) uniqueIn(h hour.Hour, history map[hour.Hour]event.Stats) (*int64, error) {
	m, err := s.catalog.Latest(h)
	if m != nil {
		return &m.Stats.CountUnique, nil
	} else if stats, imported := history[h]; imported {
		return &stats.CountUnique, nil
	} else if errors.Is(err, store.ErrDamaged) {
		return nil, nil
	}
	return nil, err
}

// hostLoss is one row of the picture of an hour's loss.
type hostLoss struct {
	Host    string `json:"host"`
	Missing int64  `json:"missing"`
	// Minutes adds up to less than Missing if the host's gaps were not all kept.
	Minutes [60]int64 `json:"minutes"`
}

// addLoss adds the gaps and the loss by minute, and cuts those and the hosts to a number of rows.
func (s *source) addLoss(d *detail, rows int) error {
	missing := map[string]int64{}
	for _, row := range d.Hosts {
		if n := row.Count("count_missing"); n > 0 {
			missing[row.Text("hostname")] += n
		}
	}
	d.HostsTotal, d.Hosts = len(d.Hosts), d.Hosts[:min(rows, len(d.Hosts))]
	gaps, err := s.catalog.Gaps(d.Hour.Hour)
	if gaps == nil {
		return err
	}
	minutes := gaps.ByMinute(d.Hour.Hour)
	for host, n := range missing {
		d.Loss = append(d.Loss, hostLoss{host, n, *cmp.Or(minutes[host], new([60]int64))})
	}
	slices.SortFunc(d.Loss, func(a, b hostLoss) int { return cmp.Or(cmp.Compare(b.Missing, a.Missing), cmp.Compare(a.Host, b.Host)) })
	d.LossTotal, d.Loss = len(d.Loss), d.Loss[:min(rows, len(d.Loss))]
	slices.SortStableFunc(gaps.Gaps, func(a, b wire.Gap) int { return cmp.Compare(b.InHour, a.InHour) })
	d.GapsTotal, d.Gaps = gaps.Total, gaps.Gaps[:min(rows, len(gaps.Gaps))]
	return nil
}
