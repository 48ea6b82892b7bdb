package input

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func write(t *testing.T, text string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "log")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func expectSample(t *testing.T, files []string, records, size int, want ...string) {
	t.Helper()
	got, err := Sample(t.Context(), files, records, size)
	if err != nil || !slices.EqualFunc(got, want, func(a []byte, b string) bool { return string(a) == b }) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestLineFeedInRegistryPrefixEndsNoLine(t *testing.T) {
	var want []string
	for _, id := range []uint32{1, 0x0a, 0x0a00, 0x0d0a, 0x0a0a0a0a} {
		want = append(want, string(binary.BigEndian.AppendUint32([]byte{0}, id))+`{"a":1}`)
	}
	want = append(want, "\x00\x00") // The file is cut inside a prefix.
	expectSample(t, []string{write(t, strings.Join(want, "\n"))}, 100, 1000, want...)
}

func TestFilesShareTheSample(t *testing.T) {
	short, long := write(t, "\ufeffa1\r\n\r\n"), write(t, "b1\nb2\nb3\nb4\nb5\n")
	expectSample(t, []string{long, long}, 4, 1000, "b1", "b2", "b1", "b2")
	expectSample(t, []string{short, long}, 4, 1000, "a1", "b1", "b2", "b3")
	expectSample(t, []string{long, long}, 100, 8, "b1", "b2", "b1", "b2")
	expectSample(t, []string{long, long, long}, 2, 1000, "b1", "b1")
}

func TestFilesThatAreNotLinesOfUTF8AreExplained(t *testing.T) {
	for text, want := range map[string]string{"{}\r{}\r": "CR alone", "\xff\xfe{\x00": "UTF-16"} {
		if _, err := Sample(t.Context(), []string{write(t, text)}, 100, 1000); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestZerosLeftByRotationAreSkipped(t *testing.T) {
	expectSample(t, []string{write(t, strings.Repeat("\x00", 500)+"{}\n")}, 100, 1000, "{}")
}
