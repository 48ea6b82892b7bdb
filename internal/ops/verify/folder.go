package verify

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// look is what storage showed of an hour, in the order in which it was read.
type look struct {
	status   *wire.Status
	manifest *wire.Manifest // Nil if the hour is not ready.
	names    []string       // In the hour's folder.
	planned  *wire.Manifest // The revision of this hour in the gate's last plan.
}

// lookAtFolders compares an hour's folder with its manifest. The gate may be publishing meanwhile, so it
// reports only what two reads in a row agree on.
func (v *verifier) lookAtFolders(ctx context.Context, h hour.Hour) (*Result, *wire.Manifest, error) {
	var before *Result
	for ctx.Err() == nil {
		r, m, err := v.lookOnce(h, before != nil)
		if err != nil || len(r.Problems) == 0 {
			return r, m, err
		}
		latest, err := v.Latest(h)
		if err != nil || before != nil && same(m, latest) && slices.Equal(before.Problems, r.Problems) {
			return r, m, err
		}
		before = r
	}
	return nil, nil, context.Cause(ctx)
}

func same(a, b *wire.Manifest) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Revision == b.Revision && a.Verdict() == b.Verdict() && a.PurgedAt.Equal(b.PurgedAt)
}

// lookOnce reads the checkpoint, which is large, only if asked to.
func (v *verifier) lookOnce(h hour.Hour, withPlan bool) (r *Result, m *wire.Manifest, err error) {
	var l look
	if l.status, err = v.Status(); err != nil {
		return nil, nil, err
	}
	if l.manifest, err = v.Latest(h); err != nil {
		return nil, nil, err
	}
	if r = newResult(h, l.manifest); r.State == Purged {
		return r, l.manifest, nil
	}
	if l.names, err = v.names(v.Names.Raw(h)); err != nil {
		return nil, nil, err
	}
	if withPlan {
		p, err := v.pending()
		if err != nil {
			return nil, nil, err
		}
		l.planned = p.publishes(h)
	}
	if l.manifest == nil {
		// Another importer fills a folder before its hour is ready.
		if len(l.names) > 0 && !v.origin.Follows && (l.planned == nil || l.planned.Revision > 1 || l.has(v.source.Flags.Ready)) {
			r.problem("%s holds files, but the hour has no manifest", v.Names.Raw(h))
		}
		return r, nil, nil
	}
	v.findStrays(l, r)
	r.files, r.adopted = filesOf(l.manifest), map[string]bool{}
	for _, f := range l.manifest.Quarantine {
		r.adopted[path.Base(f.Name)] = f.Offsets.Topic == ""
	}
	if r.unlisted, err = v.names(v.Names.Quarantine(h)); err != nil {
		return nil, nil, err
	}
	return r, l.manifest, errors.Join(v.checkFlags(l, r), v.checkTables(r))
}

func (v *verifier) names(dir string) ([]string, error) {
	entries, err := store.ListOrNone(v.Store, dir)
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name()
	}
	return names, err
}

func (l look) has(flags []string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool { return slices.Contains(l.names, flag) })
}

// superseded reports that the gate has decided on a manifest that it has yet to write.
func (l look) superseded() bool {
	return l.planned != nil && l.planned.Revision >= l.manifest.Revision && !same(l.planned, l.manifest)
}

// publishing reports whether the gate may be in the middle of publishing the hour, in which case missing flags
// are no fault. It goes by the status, which the gate writes after each plan, and writes with a problem when a
// plan fails.
func (l look) publishing() bool {
	m := l.manifest
	return l.superseded() || l.status == nil || l.status.UpdatedAt.Before(m.ReadyAt) || l.status.UpdatedAt.Before(m.CheckedAt) ||
		l.planned != nil && len(l.status.Problems) > 0
}

func (v *verifier) findStrays(l look, r *Result) {
	flags, files := v.source.Flags, l.manifest.Files
	if l.superseded() && !l.has(flags.Good) {
		files = slices.Concat(files, l.planned.Files)
	}
	known := map[string]bool{}
	for _, f := range files {
		known[path.Base(f.Name)] = true
	}
	for _, name := range l.names {
		switch {
		case known[name], slices.Contains(slices.Concat(flags.Ready, flags.Checked, flags.Good), name):
		case name[0] == '_' || name[0] == '.':
			r.note("%s is not hourgate's; Hadoop and Spark pass over it", name)
		case l.manifest.Findings.Followed > 0 || v.source.Follow != nil && !v.source.Follow.TakeOver:
			r.note("%s is not in revision %d; the importer may have written it since", name, r.Revision)
		default:
			r.problem("%s is stray: the manifest does not list it", path.Join(v.Names.Raw(r.Hour), name))
		}
	}
}

func (v *verifier) checkFlags(l look, r *Result) error {
	flags, verdict, down := v.source.Flags, l.manifest.Verdict(), false
	expect := func(names []string, wanted bool) {
		for _, name := range names {
			switch stands := slices.Contains(l.names, name); {
			case stands && !wanted:
				r.problem("%s stands, but the verdict is %s", name, verdict)
			case !stands && wanted && l.publishing():
				down = true
			case !stands && wanted:
				r.problem("%s is missing, but the verdict is %s", name, verdict)
			}
		}
	}
	expect(flags.Ready, true)
	expect(flags.Checked, verdict != event.Pending)
	expect(flags.Good, verdict == event.Good)
	if down {
		r.note("flags are down while the gate publishes a revision")
	}
	for _, name := range flags.Checked {
		data, err := store.ReadFile(v.Store, path.Join(v.Names.Raw(r.Hour), name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		var report struct {
			Verdict  event.Verdict
			Revision int
		}
		if json.Unmarshal(data, &report) != nil || report.Verdict != verdict || report.Revision != r.Revision {
			r.problem("%s is not the report of revision %d, which is %s", name, r.Revision, verdict)
		}
	}
	return nil
}

func (v *verifier) checkTables(r *Result) error {
	for _, table := range []string{layout.HostTable, layout.HourlyTable} {
		name := path.Join(v.Names.Stats(table, r.Hour), layout.TableFile)
		if _, err := v.Store.Stat(name); errors.Is(err, fs.ErrNotExist) {
			r.problem("%s is missing", name)
		} else if err != nil {
			return err
		}
	}
	return nil
}
