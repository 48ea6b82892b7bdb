// Package verify checks published hours against their manifests, from storage alone. It changes
// nothing, and may run beside a gate.
package verify

import (
	"context"
	"fmt"
	"path"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// MaxHours is the longest range. Memory holds the figures of one hour, and the offsets of all.
const MaxHours = 31 * 24

// State is what became of an hour.
type State string

const (
	Sound    State = "sound"
	Mismatch State = "mismatch"
	Purged   State = "purged"
	NotReady State = "not-ready"
)

// Result is one hour's. It quotes no record.
type Result struct {
	Hour     hour.Hour `json:"hour"`
	State    State     `json:"state"`
	Revision int       `json:"revision"`
	// Files and Records are those read, in quarantine too.
	Files   int   `json:"files"`
	Records int64 `json:"records"`
	// Problems make a Mismatch. Notes say what could not be told.
	Problems []string `json:"problems"`
	Notes    []string `json:"notes"`

	files    []wire.File
	adopted  map[string]bool // Quarantine files that the manifest lists with no offsets.
	unlisted []string        // In the hour's quarantine folder, where another manifest may list them.
}

func (r *Result) problem(format string, args ...any) {
	r.Problems = append(r.Problems, fmt.Sprintf(format, args...))
}

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

type verifier struct {
	catalog.Catalog
	source *config.Source
	origin *wire.Origin
}

// Run verifies the hours from first to last inclusive. An error means that it could not.
func Run(ctx context.Context, c catalog.Catalog, source *config.Source, first, last hour.Hour) ([]*Result, error) {
	origin, err := store.Load[wire.Origin](c.Store, path.Join(c.Names.Origin(), "origin.json"))
	switch {
	case err != nil:
		return nil, err
	case origin == nil:
		return nil, fmt.Errorf("source %s has never run in storage root %s", source.Name, c.Store.URL("."))
	case origin.Path != source.Path:
		return nil, fmt.Errorf("source %s was landed with path %s, and the configuration has another", source.Name, origin.Path)
	}
	if err := source.Format().Continues(origin.Format); err != nil {
		return nil, fmt.Errorf("source %s: %w", source.Name, err)
	}
	v := &verifier{Catalog: c, source: source, origin: origin}
	var results []*Result
	for h := first; h <= last; h++ {
		r, err := v.hour(ctx, h)
		if err != nil {
			return nil, fmt.Errorf("verify %s: %w", h, err)
		}
		results = append(results, r)
	}
	if err := v.account(ctx, results); err != nil {
		return nil, fmt.Errorf("account for the offsets: %w", err)
	}
	for _, r := range results {
		if len(r.Problems) > 0 {
			r.State = Mismatch
		}
	}
	return results, nil
}

func newResult(h hour.Hour, m *wire.Manifest) *Result {
	r := &Result{Hour: h, State: NotReady, Problems: []string{}, Notes: []string{}}
	if m != nil {
		r.State, r.Revision = Sound, m.Revision
		if !m.PurgedAt.IsZero() {
			r.State = Purged
		}
	}
	return r
}

// hour looks at the folder first, since that is quick. A revision only adds files, so one that comes
// during the long read disturbs nothing.
func (v *verifier) hour(ctx context.Context, h hour.Hour) (*Result, error) {
	r, m, err := v.lookAtFolders(ctx, h)
	if err != nil || r.State != Sound {
		return r, err
	}
	if err := v.recount(ctx, m, r); err != nil || len(r.Problems) == 0 {
		return r, err
	}
	if m, err = v.Latest(h); m != nil && !m.PurgedAt.IsZero() {
		return newResult(h, m), nil
	}
	return r, err
}
