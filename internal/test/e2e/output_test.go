package e2e

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/record/lines"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

// verdict waits until a revision is judged and flagged.
func (r *rig) verdict(h hour.Hour, revision int) *wire.Manifest {
	r.Helper()
	var m *wire.Manifest
	testenv.Eventually(r, h.String()+" has a verdict", func() bool {
		m, _ = r.catalog.Manifest(h, revision) // It may be replaced while it is read.
		return m != nil && m.Verdict() != event.Pending && r.flagged(h, "_CHECKED") && (m.Verdict() == event.Bad || r.flagged(h, "_GOOD"))
	})
	return m
}

// good expects an hour's first revision to be whole.
func (r *rig) good(h hour.Hour, records int) *wire.Manifest {
	r.Helper()
	m := r.verdict(h, 1)
	if m.Verdict() != event.Good || m.Stats.CountActual != int64(records) || m.Stats.CountMissing != 0 {
		r.Errorf("%s: want a good hour of %d records, got %+v\n%+v", h, records, m.Stats, m.Checks)
	}
	return m
}

func checkOf(m *wire.Manifest, name string) event.Check {
	for _, c := range m.Checks {
		if c.Name == name {
			return c
		}
	}
	return event.Check{}
}

func (r *rig) exists(name string) bool {
	_, err := r.store.Stat(name)
	if !errors.Is(err, fs.ErrNotExist) {
		must(r, err)
	}
	return err == nil
}

func (r *rig) flagged(h hour.Hour, flag string) bool {
	return r.exists(path.Join(r.names.Raw(h), flag))
}

func (r *rig) refined(h hour.Hour) bool {
	return r.exists(path.Join(r.names.InTable(layout.RefinedTable, h), "_SUCCESS"))
}

// segments returns the segments under a folder, at any depth.
func (r *rig) segments(dir string) (names []string) {
	entries, err := store.ListOrNone(r.store, dir)
	must(r, err)
	for _, e := range entries {
		if name := path.Join(dir, e.Name()); e.IsDir() {
			names = append(names, r.segments(name)...)
		} else if !strings.HasPrefix(e.Name(), "_") {
			names = append(names, name)
		}
	}
	return names
}

func (r *rig) lines(dir string) (all []string) {
	for _, name := range r.segments(dir) {
		file, err := r.store.Open(name)
		must(r, err)
		reader, err := lines.Open(file)
		must(r, err)
		for line, err := reader.Next(); !errors.Is(err, io.EOF); line, err = reader.Next() {
			must(r, err)
			all = append(all, string(line))
		}
		reader.Close()
		must(r, file.Close())
	}
	return all
}

// landedOnce expects the raw hours to hold exactly these values, byte for byte.
func (r *rig) landedOnce(values []string) {
	r.Helper()
	surplus := map[string]int{}
	for _, line := range r.lines("raw") {
		surplus[line]++
	}
	for _, value := range values {
		surplus[value]--
	}
	wrong := 0
	for value, n := range surplus {
		if n != 0 {
			if wrong++; wrong <= 3 {
				r.Errorf("landed %+d times too often: %.200s", n, value)
			}
		}
	}
	equal(r, "records lost or doubled", wrong, 0)
}

// events waits for a number of events, and returns all there are.
func (r *rig) events(atLeast int) (events []event.Event) {
	r.Helper()
	testenv.Eventually(r, "the events are announced", func() bool {
		out, code := r.cli("events", "--from-start", "--json")
		equal(r, "exit code of events", code, 0)
		events = nil
		for line := range strings.Lines(out) {
			var e event.Event
			must(r, json.Unmarshal([]byte(line), &e))
			events = append(events, e)
		}
		return len(events) >= atLeast
	})
	return events
}

// announced spells events as "2/1/partition-good", with hours counted from h0.
func announced(events []event.Event) string {
	ids := make([]string, len(events))
	for i, e := range events {
		ids[i] = strings.Replace(e.ID, "text/"+e.Subject, string(rune('0'+hour.Of(e.Data.Hour)-h0)), 1)
	}
	return strings.Join(ids, " ")
}

func (r *rig) read(name string) string {
	data, err := store.ReadFile(r.store, name)
	must(r, err)
	return string(data)
}

// download copies every file under a folder to the same name in a local one.
func (r *rig) download(dir, to string) {
	entries, err := r.store.List(dir)
	must(r, err)
	must(r, os.MkdirAll(filepath.Join(to, dir), 0o700))
	for _, e := range entries {
		if name := path.Join(dir, e.Name()); e.IsDir() {
			r.download(name, to)
		} else {
			must(r, os.WriteFile(filepath.Join(to, name), []byte(r.read(name)), 0o600))
		}
	}
}
