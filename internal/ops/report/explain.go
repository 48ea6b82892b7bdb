package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// maxRevisions is how many of an hour's last revisions are read.
const maxRevisions = 50

// Revision is one line of an hour's history.
type Revision struct {
	Revision int           `json:"revision"`
	At       time.Time     `json:"at"`
	Cause    wire.Cause    `json:"cause"`
	Verdict  event.Verdict `json:"verdict"`
	Records  int64         `json:"records"`
	Missing  int64         `json:"missing"`
}

func (r Reader) explainReady(report *Hour) (err error) {
	latest := report.Manifest
	if latest.Verdict() == event.Pending {
		for _, own := range r.source.Checks.Own {
			report.Running = append(report.Running, own.Name)
		}
	}
	for n := max(1, latest.Revision-maxRevisions+1); n <= latest.Revision; n++ {
		if m, err := r.catalog.Manifest(report.Hour, n); err != nil && !errors.Is(err, store.ErrDamaged) {
			return err
		} else if m != nil {
			report.Revisions = append(report.Revisions, Revision{n, m.ReadyAt, m.Cause, m.Verdict(), m.Stats.CountActual, m.Stats.CountMissing})
		}
	}
	report.Hosts, err = r.catalog.Hosts(report.Hour)
	slices.SortStableFunc(report.Hosts, func(a, b catalog.Row) int {
		return cmp.Or(cmp.Compare(b.Count("count_missing"), a.Count("count_missing")), cmp.Compare(oddities(b), oddities(a)))
	})
	return err
}

// Duplicates counts the true duplicates in a host's row.
func Duplicates(row catalog.Row) int64 { return row.Count("count_actual") - row.Count("count_unique") }

func oddities(row catalog.Row) int64 {
	return Duplicates(row) + row.Count("count_restarts") + row.Count("count_incomplete") + row.Count("count_null_sequence") + row.Count("count_bad_requests")
}

// explainOpen says what an open hour waits for. Hours close in order, so it also gives the causes of the
// oldest open hour.
func (r Reader) explainOpen(report *Hour, status *wire.Status) error {
	if len(status.Open) > 0 && report.Hour >= status.Open[0].Hour {
		report.Partitions = status.Partitions
		if oldest := status.Open[0]; report.Hour > oldest.Hour {
			report.WaitsFor = []string{fmt.Sprintf("hours become ready in order, and %s is not ready", oldest.Hour)}
			for _, cause := range oldest.WaitsFor {
				report.WaitsFor = append(report.WaitsFor, fmt.Sprintf("%s: %s", oldest.Hour, cause))
			}
		}
		return nil
	}
	if revision, err := r.catalog.TableRevision(report.Hour); revision > 0 || err != nil {
		report.WaitsFor = []string{fmt.Sprintf("it was published, but its manifests are gone; repair it with: hourgate recheck %s %s --reason TEXT", r.source.Name, report.Hour)}
		return err
	}
	last, err := r.catalog.Recent(1)
	if len(last) > 0 && report.Hour < last[0].Hour {
		report.WaitsFor = []string{fmt.Sprintf("it was passed over: hours up to %s are ready, and no record of this one landed", last[0].Hour)}
	} else {
		report.Partitions = status.Partitions
	}
	return err
}
