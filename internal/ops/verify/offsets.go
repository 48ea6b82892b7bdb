package verify

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// log is one partition in one epoch, in which no offset repeats.
type log struct {
	wire.Partition
	epoch int
}

func logOf(f wire.File) log { return log{f.Offsets.Partition, f.Offsets.Epoch} }

// span is the offsets [from, to).
type span struct{ from, to int64 }

func spanOf(f wire.File) span { return span{f.Offsets.From, f.Offsets.To} }

// ledger collects the commits that the manifests and the checkpoint list.
type ledger struct {
	counted map[string]bool // By base name: the checkpoint and a manifest may both have a file.
	commits map[log]map[span]int64
	breaks  map[string]bool
	// wanted limits the ledger to the commits in these offsets. If it is nil, all are kept.
	wanted map[log]span
}

func (l *ledger) add(files []wire.File, keep func(wire.File) bool) {
	for _, f := range files {
		name, in := path.Base(f.Name), logOf(f)
		if w := l.wanted[in]; l.counted[name] || l.wanted != nil && (f.Offsets.To <= w.from || f.Offsets.From >= w.to) && !keep(f) {
			continue
		}
		if l.commits[in] == nil {
			l.commits[in] = map[span]int64{}
		}
		l.counted[name] = true
		l.commits[in][spanOf(f)] += f.Records
	}
}

// spans returns, for each log, the offsets that some files should cover: from the end of the commit before the
// first file to the end of the last file's commit.
func (l *ledger) spans(files []wire.File) map[log]span {
	spans := map[log]span{}
	for _, f := range files {
		s, seen := spans[logOf(f)]
		if !seen {
			s = spanOf(f)
		}
		spans[logOf(f)] = span{min(s.from, f.Offsets.From), max(s.to, f.Offsets.To)}
	}
	for in, s := range spans {
		before := int64(-1)
		for c := range l.commits[in] {
			if c.to <= s.from {
				before = max(before, c.to)
			}
		}
		if before >= 0 {
			spans[in] = span{before, s.to}
		}
	}
	return spans
}

// account checks that the hours' offsets have no gap or overlap, and adds what it finds to the results. The
// gate may move a file from its checkpoint to a manifest meanwhile. So the checkpoint is read after these
// hours' manifests and before those of other hours, and every file of a commit is then seen in one place or
// the other.
func (v *verifier) account(ctx context.Context, results []*Result) error {
	p, err := v.pending()
	if err != nil {
		return err
	}
	l := &ledger{counted: map[string]bool{}, commits: map[log]map[span]int64{}, breaks: map[string]bool{}}
	var own []wire.File
	unlisted := map[string]bool{}
	for _, r := range results {
		own = append(own, r.files...)
		for _, name := range r.unlisted {
			unlisted[name] = true
		}
	}
	keep := func(f wire.File) bool { return unlisted[path.Base(f.Name)] }
	l.add(own, keep)
	l.add(p.files(), keep)

	// Read more manifests only while something is unexplained: first those of the neighbouring hours, then
	// those that could hold late records, and then all, since a record with a wrong date can be in any hour.
	first, last := results[0].Hour, results[len(results)-1].Hour
	read := map[hour.Hour]bool{}
	var found []*Result
	for stage, reach := range []hour.Hour{1, 2*hour.In(v.source.Readiness.ReopenWindow) + 2, 1 << 30} {
		entries, err := v.Between(first-reach, last+reach)
		if err != nil {
			return err
		}
		for _, e := range entries {
			if read[e.Hour] {
				continue
			}
			read[e.Hour] = true
			m, err := v.Manifest(e.Hour, e.Revision)
			if err := cmp.Or(err, context.Cause(ctx)); err != nil {
				return err
			}
			l.add(accountedIn(m), keep)
			if m != nil {
				for _, why := range m.Findings.Breaks {
					l.breaks[why] = true
				}
			}
		}
		if l.wanted == nil {
			l.wanted = l.spans(own)
		}
		found = nil
		for _, r := range results {
			found = append(found, l.audit(r))
		}
		if !slices.ContainsFunc(found, func(r *Result) bool { return len(r.Problems) > 0 || stage == 0 && len(r.Notes) > 0 }) {
			break
		}
	}
	for i, r := range results {
		r.Problems, r.Notes = append(r.Problems, found[i].Problems...), append(r.Notes, found[i].Notes...)
	}
	return nil
}

// audit returns what is wrong with an hour's offsets, as far as the ledger goes.
func (l *ledger) audit(of *Result) *Result {
	r := &Result{}
	for _, name := range of.unlisted {
		if !l.counted[name] && !of.adopted[name] && name[0] != '_' && name[0] != '.' {
			r.problem("%s is stray in the hour's quarantine folder: no manifest lists it", name)
		}
	}
	listed := map[string]bool{}
	for _, f := range of.files {
		at, held := f.Offsets, l.commits[logOf(f)][spanOf(f)]
		if listed[f.Name] {
			r.problem("the manifest lists %s twice", f.Name)
		}
		listed[f.Name] = true
		if at.First < at.From || at.Last >= at.To || f.Records > at.Last-at.First+1 || at.CommitRecords > at.To-at.From {
			r.problem("the offsets of %s do not fit its records or its commit", f.Name)
		}
		if held != at.CommitRecords {
			r.problem("the commit of %s, offsets %d to %d, had %d records, but its files in all hours hold %d", at.Label(), at.From, at.To-1, at.CommitRecords, held)
		}
	}
	for in, s := range l.spans(of.files) {
		l.walk(in, s, r)
	}
	slices.Sort(r.Problems)
	slices.Sort(r.Notes)
	r.Problems = slices.Compact(r.Problems)
	return r
}

// walk finds the overlaps and gaps among the commits of a span.
func (l *ledger) walk(in log, s span, r *Result) {
	next, gaps, absent, firstGap := s.from, int64(0), int64(0), int64(0)
	commits := slices.Collect(maps.Keys(l.commits[in]))
	commits = slices.DeleteFunc(commits, func(c span) bool { return c.to <= s.from || c.from >= s.to })
	slices.SortFunc(commits, func(a, b span) int { return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to)) })
	for i, c := range commits {
		if c.from < next && i > 0 {
			r.problem("offsets %d to %d of %s are in two commits", c.from, min(next, c.to)-1, in.Label())
		} else if c.from > next {
			if gaps++; gaps == 1 {
				firstGap = next
			}
			absent += c.from - next
		}
		next = max(next, c.to)
	}
	if gaps > 0 {
		r.note("%s has %s in no file, in %s from offset %d: %s", in.Label(), words.Count(absent, "offset"), words.Count(gaps, "gap"), firstGap, l.explain(in))
	}
}

func (l *ledger) explain(in log) string {
	for _, why := range slices.Sorted(maps.Keys(l.breaks)) {
		if slices.Contains(strings.FieldsFunc(why, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' || r == ':' }), in.Label()) {
			return "a break is recorded: " + why
		}
	}
	return "either commits of transaction markers and aborted records alone, or files gone with their manifest; storage cannot tell which"
}
