package machine_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/gate/internal/mock"
	"github.com/hourgate/hourgate/internal/hour"
)

var update = flag.Bool("update", false, "rewrite the answers in the stories")

// TestStories tells each file of testdata; its README describes the language.
func TestStories(t *testing.T) {
	files, err := filepath.Glob("testdata/*/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatal("no stories", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(strings.TrimPrefix(file, "testdata/"), ".txt"), func(t *testing.T) {
			t.Parallel()
			data, err := os.ReadFile(file)
			must(t, err)
			want := string(data)
			if got := tell(t, want, false); *update {
				want = got
				must(t, os.WriteFile(file, []byte(got), 0o600))
			} else {
				compare(t, file, got, want)
			}
			compare(t, file+", with a restart after every plan", tell(t, want, true), want)
		})
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func compare(t *testing.T, name, got, want string) {
	t.Helper()
	gots, wants := strings.Split(got+"(end)", "\n"), strings.Split(want+"(end)", "\n")
	for i := range min(len(gots), len(wants)) {
		if gots[i] != wants[i] {
			t.Fatalf("%s: line %d\n got: %s\nwant: %s", name, i+1, gots[i], wants[i])
		}
	}
}

// story is one telling.
type story struct {
	*mock.Deployment
	t        *testing.T
	restarts bool
	out      strings.Builder

	settings                []string
	hosts                   []*producer
	commands, importerFiles int
}

var verbs = map[string]func(*story, line){
	"set": (*story).set, "start": (*story).start, "run": (*story).run, "crash": (*story).crash, "gate": (*story).gate,
	"host": (*story).host, "send": (*story).send, "partition": (*story).partition, "vanish": (*story).vanish,
	"history": (*story).history, "importer": (*story).importer, "answer": (*story).answer,
	"purge": (*story).command, "accept": (*story).command, "reject": (*story).command, "recheck": (*story).command, "retire": (*story).command,
	"close":  (*story).command,
	"status": (*story).status, "show": (*story).show, "files": (*story).files,
}

// tell returns the text with fresh answers.
func tell(t *testing.T, text string, restarts bool) string {
	s := &story{t: t, restarts: restarts}
	for text := range strings.Lines(text) {
		if strings.HasPrefix(text, "  ") {
			continue
		}
		s.out.WriteString(text)
		if text = strings.TrimSpace(text); text == "" || text[0] == '#' {
			continue
		}
		l := parseLine(t, text)
		if verbs[l.verb] == nil {
			t.Fatalf("%s: unknown verb", text)
		}
		verbs[l.verb](s, l)
		for key := range l.options {
			t.Fatalf("%s: unknown option %s", text, key)
		}
	}
	return s.out.String()
}

func (s *story) say(format string, args ...any) { fmt.Fprintf(&s.out, "  "+format+"\n", args...) }

// line is a verb, plain words, and options with an equals sign. Reading an option removes it.
type line struct {
	t          *testing.T
	verb, rest string
	words      []string
	options    map[string]string
}

func parseLine(t *testing.T, text string) line {
	l := line{t: t, options: map[string]string{}}
	l.verb, l.rest, _ = strings.Cut(text, " ")
	for word := range strings.FieldsSeq(l.rest) {
		if key, value, is := strings.Cut(word, "="); is {
			l.options[key] = value
		} else {
			l.words = append(l.words, word)
		}
	}
	return l
}

// copy lets the options be read once more.
func (l line) copy() line {
	l.options = maps.Clone(l.options)
	return l
}

// option returns the parsed value of a key, or otherwise.
func option[T any](l line, key string, parse func(string) (T, error), otherwise T) T {
	text, given := l.options[key]
	if !given {
		return otherwise
	}
	delete(l.options, key)
	value, err := parse(text)
	must(l.t, err)
	return value
}

func asText(text string) (string, error) { return text, nil }

// asTime reads 14, 14:30 or 14:30:05 on 1 March 2026, or on another day with 03-08T before it.
func asTime(text string) (time.Time, error) {
	if !strings.Contains(text, "T") {
		text = "03-01T" + text
	}
	return time.Parse("2006-01-02T15:04:05", "2026-"+text+strings.Repeat(":00", max(0, 2-strings.Count(text, ":"))))
}

func (l line) time() time.Time {
	at, err := asTime(l.words[0])
	must(l.t, err)
	return at
}

func (l line) hour() hour.Hour { return hour.Of(l.time()) }

// short spells a time or an hour as asTime reads it.
func short(text string) string {
	return strings.TrimPrefix(strings.TrimPrefix(text, "2026-"), "03-01T")
}
