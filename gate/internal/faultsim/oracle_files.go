package main

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

func (o *oracle) written(s *segment) { o.segments[s.path], s.lines = s, nil }

func (o *oracle) committed(c *wire.Commit, segments []*segment, offset int64) {
	o.commits[c.Partition] = append(o.commits[c.Partition], commitTruth{offset, c.To})
	for _, s := range segments {
		if s.path == "" {
			fail("guarantee 1", "a segment of %s was deleted from staging before its commit, which then succeeded", c.Label())
		}
		s.committed, s.offset = true, offset
		o.hour(s.hour).segments = append(o.hour(s.hour).segments, s)
		for _, r := range s.records {
			r.segment, r.vanished = s, false
		}
	}
}

// under returns the segments that have a name, or lie in a folder with it.
func (o *oracle) under(name string) (found []*segment) {
	if s := o.segments[name]; s != nil {
		return []*segment{s}
	}
	if strings.Count(name, "/") > 5 && strings.HasPrefix(name, "_hourgate/") && !strings.Contains(name, "/staging") {
		return nil // A shortcut for the fence's files. A segment that is moved there has been reported.
	}
	for at, s := range o.segments {
		if len(at) > len(name) && at[len(name)] == '/' && strings.HasPrefix(at, name) {
			found = append(found, s)
		}
	}
	slices.SortFunc(found, func(a, b *segment) int { return strings.Compare(a.path, b.path) })
	return found
}

func (o *oracle) lose(s *segment, how string) {
	if s.committed && s.intact() && !s.purged {
		fail("guarantee 1", "%s, which holds %d committed records, is %s", short(s.path), len(s.records), how)
	}
	delete(o.segments, s.path)
	s.path = ""
}

func (o *oracle) removed(name string) {
	for _, s := range o.under(name) {
		o.lose(s, "deleted")
	}
	o.changed(name)
}

func (o *oracle) renamed(p *process, from, to string) {
	if replaced := o.segments[to]; replaced != nil && from != to {
		o.lose(replaced, "overwritten")
	}
	for _, s := range o.under(from) {
		o.moveSegment(s, to+strings.TrimPrefix(s.path, from))
	}
	switch {
	case to == o.names.Checkpoint() && p.reader != nil:
		o.noteDecision(p)
	case to == o.names.Cursors():
		o.checkCursors()
	case strings.HasPrefix(to, o.names.Manifests()):
		o.manifestWritten(to)
	case strings.HasPrefix(to, rawRoot) && slices.Contains(goodFlags, path.Base(to)):
		o.flagRaised(p, o.hourAt(to))
	}
	o.changed(from)
	o.changed(to)
}

func (o *oracle) moveSegment(s *segment, to string) {
	raw := path.Dir(to) == folderOf(s.hour) && !s.refused
	if !raw && !strings.HasPrefix(to, "quarantine/"+sourceName+"/") {
		o.lose(s, "moved to "+short(to))
		return
	}
	if !s.committed {
		fail("guarantee 1", "%s is published, but no commit has it, so its offsets are in two files", to)
	}
	delete(o.segments, s.path)
	s.path, s.published, o.segments[to] = to, s.published || raw, s
	if !raw && !s.refused {
		o.log("%s, with %d records of %s, goes to quarantine", path.Base(to), len(s.records), s.hour)
		o.foundTooOld(s)
	}
}

// hourAt returns the hour in whose folder a name is, or nil.
func (o *oracle) hourAt(name string) *hourTruth {
	rest, isRaw := strings.CutPrefix(name, rawRoot)
	if !isRaw {
		return nil
	}
	folder, _, _ := strings.Cut(rest, "/")
	h, err := hour.Parse(folder)
	must(err)
	return o.hour(h)
}

func (o *oracle) changed(name string) {
	if t := o.hourAt(name); t != nil {
		o.checkStandingFlag(t)
	}
}

// folder returns the sizes of an hour's data files by name, and its other files.
func (o *oracle) folder(h hour.Hour) (sizes map[string]int64, flags []string) {
	entries, err := store.ListOrNone(o.root, folderOf(h))
	must(err)
	sizes = map[string]int64{}
	for _, e := range entries {
		if hidden(e.Name()) {
			flags = append(flags, e.Name())
		} else {
			sizes[e.Name()] = e.Size()
		}
	}
	return sizes, flags
}

func goodFlagIn(flags []string) string {
	if at := slices.IndexFunc(flags, func(f string) bool { return slices.Contains(goodFlags, f) }); at >= 0 {
		return flags[at]
	}
	return ""
}

func (o *oracle) checkStandingFlag(t *hourTruth) {
	sizes, flags := o.folder(t.hour)
	flag := goodFlagIn(flags)
	if flag == "" {
		return
	}
	if t.latest == nil {
		fail("guarantee 2", "%s stands on %s, which has no manifest", flag, t.hour)
	}
	if t.latest.Verdict() != event.Good {
		fail("guarantee 4", "%s stands on %s, whose revision %d is %s", flag, t.hour, t.latest.Revision, t.latest.Verdict())
	}
	for _, s := range t.segments {
		if name := path.Base(s.path); sizes[name] > 0 && s.intact() && !lists(t.latest, name) {
			fail("guarantee 4", "%s stands on %s beside %s, which revision %d does not list", flag, t.hour, name, t.latest.Revision)
		}
	}
}

func lists(m *wire.Manifest, name string) bool {
	return slices.ContainsFunc(m.Files, func(f wire.File) bool { return path.Base(f.Name) == name })
}

func (o *oracle) document(name string, into any) {
	data, err := o.root.Bytes(name)
	must(err)
	must(json.Unmarshal(data, into))
}

// checkCursors requires what a consumer needs when Kafka has lost its offset: the true position of
// every partition, also of a topic that is not listed now.
func (o *oracle) checkCursors() {
	var stored wire.Cursors
	o.document(o.names.Cursors(), &stored)
	for _, p := range o.kafka.partitions {
		var want wire.Position
		for _, c := range o.commits[p.Partition] {
			if c.offset < stored.Commits.Offset {
				want = c.to
			}
		}
		var got wire.Position
		if at := slices.IndexFunc(stored.Cursors, func(c wire.Cursor) bool { return c.Partition == p.Partition }); at >= 0 {
			got = stored.Cursors[at].Position
		}
		if want.Offset > 0 && got != want {
			fail("guarantee 12", "the cursors put %s at %+v, but the commits that the gate has read end at %+v", p.Label(), got, want)
		}
	}
}
