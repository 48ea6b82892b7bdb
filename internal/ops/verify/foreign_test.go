package verify

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/storage/catalog"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

var followedHour = hour.Of(time.Date(2026, 3, 1, 14, 0, 0, 0, time.UTC))

func numbered(numbers ...int) string {
	var text strings.Builder
	for _, n := range numbers {
		fmt.Fprintf(&text, `{"hostname":"cp1","sequence":%d,"dt":"2026-03-01T14:10:%02dZ"}`+"\n", n, n)
	}
	return text.String()
}

// In each case Kafka had the numbers 1 to 3, and the importer wrote one file.
func TestRecountOfAForeignFile(t *testing.T) {
	whole := numbered(1, 2, 3)
	for name, c := range map[string]struct {
		text          string
		change        func(*wire.Manifest)
		problem, note string
	}{
		"whole":               {text: whole},
		"Windows line ends":   {text: "\uFEFF" + strings.ReplaceAll(whole, "\n", "\r\n\r\n")},
		"a record absent":     {text: numbered(1, 3), problem: "the files lack 1 record"},
		"a record twice":      {text: numbered(1, 2, 3, 3), note: "wrote 1 record more than once"},
		"a repeat for a loss": {text: numbered(1, 3, 3), problem: "the files lack 1 record", note: "more than once"},
		"a late record":       {text: numbered(1, 2, 3, 4), note: "hold 1 record more"},
		"another hour's":      {text: whole + strings.Replace(numbered(4), "T14", "T13", 1), problem: "1 record of other hours"},
		"a malformed line":    {text: whole + "oops\n", note: "1 line with no JSON object"},
		"another format":      {text: "SEQ\x06", note: "not compared: it is a SequenceFile"},
		"cut gzip":            {text: "\x1f\x8b\x08", problem: "cannot be decoded"},
		"no file":             {change: func(m *wire.Manifest) { m.Files = nil }, problem: "the files lack 3 records"},
		"gone":                {change: func(m *wire.Manifest) { m.Files[0].Name = "merged" }, problem: "merged is missing"},
		"grown":               {text: whole, change: func(m *wire.Manifest) { m.Files[0].Bytes = 7 }, problem: "the manifest says 7"},
		"a malformed message that it dropped": {text: whole, change: func(m *wire.Manifest) {
			m.Stats.CountMalformed++
			m.Findings.Followed++
		}},
		"a record with no time is elsewhere": {text: numbered(1, 2), change: func(m *wire.Manifest) { m.Stats.CountIncomplete++ }, note: "1 record with no usable time"},
		"past a limit of the statistics": {text: whole, change: func(m *wire.Manifest) { m.Findings.Unmeasured++ },
			problem: "the files lack 1 record", note: "only its records were counted"},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := backend.Open(t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			if err := store.WriteFile(s, "theirs", []byte(c.text)); err != nil {
				t.Fatal(err)
			}
			m := &wire.Manifest{
				Hour: followedHour, Stats: event.Stats{CountActual: 3, CountUnique: 3}, Findings: wire.Findings{Followed: 3},
				Files: []wire.File{{Name: "theirs", Bytes: int64(len(c.text)), Foreign: true}},
			}
			if c.change != nil {
				c.change(m)
			}
			v := &verifier{Catalog: catalog.Catalog{Store: s}, source: new(config.DefaultSource("text")), origin: &wire.Origin{Follows: true, Format: config.Format{Fields: config.DefaultSource("").Fields}}}
			r := newResult(followedHour, m)
			if err := v.recount(t.Context(), m, r); err != nil {
				t.Fatal(err)
			}
			expectOnly(t, "problems", r.Problems, c.problem)
			expectOnly(t, "notes", r.Notes, c.note)
		})
	}
}

func TestAnUnlistedFileIsStrayOnlyWhereNoImporterWrites(t *testing.T) {
	for name, c := range map[string]struct {
		follow        *config.Follow
		followed      int64
		problem, note string
	}{
		"following":             {follow: &config.Follow{Group: "old"}, note: "the importer may have written it"},
		"an hour that it wrote": {followed: 1, note: "the importer may have written it"},
		"after the take-over":   {follow: &config.Follow{Group: "old", TakeOver: true}, problem: "is stray"},
	} {
		source := config.DefaultSource("text")
		source.Follow = c.follow
		v, r := &verifier{Catalog: catalog.Catalog{Names: layout.For("test", &source)}, source: &source}, &Result{}
		v.findStrays(look{manifest: &wire.Manifest{Findings: wire.Findings{Followed: c.followed}}, names: []string{"theirs"}}, r)
		expectOnly(t, name+": problems", r.Problems, c.problem)
		expectOnly(t, name+": notes", r.Notes, c.note)
	}
}

// expectOnly wants one line with a text, or none if that is empty.
func expectOnly(t *testing.T, what string, got []string, want string) {
	t.Helper()
	if len(got) != min(len(want), 1) || !strings.Contains(strings.Join(got, ""), want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}
