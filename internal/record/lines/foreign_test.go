package lines

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
)

func readForeign(name string, stored []byte) (all []string, err error) {
	err = EachForeign(name, bytes.NewReader(stored), func(line []byte) error {
		all = append(all, string(line))
		return nil
	})
	return all, err
}

func TestForeignLines(t *testing.T) {
	for format, encode := range formats {
		for text, want := range map[string][]string{
			"":                          nil,
			"{}":                        {"{}"},
			"\uFEFF{}\r\n\r\n \n [] \n": {"{}", "[]"},
			"{}\nPAR1\n":                {"{}", "PAR1"},
		} {
			if got, err := readForeign("part-0", encode(t, text)); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s of %q: got %q and %v, want %q", format, text, got, err, want)
			}
		}
	}
}

func TestForeignFormatsAreNamed(t *testing.T) {
	for _, c := range []struct{ name, start, want string }{
		{"text.1.0.5.5.0", "SEQ\x06", "SequenceFile"},
		{"a", "Obj\x01", "Avro"},
		{"a", "PAR1", "Parquet"},
		{"a.snappy", "ORC", "ORC"},
		{"a.json.snappy", "\x00\x00\x00\x03", "Snappy"},
		{"a.deflate", "x\x9c", "deflate"},
		{"a.bz2", "BZh9", "bzip2"},
	} {
		got, err := readForeign(c.name, []byte(c.start+"\n{}\n"))
		if len(got) > 0 || !errors.Is(err, ErrFormat) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %q and %v", c.want, got, err)
		}
	}
}

// Callers pass over an ErrFormat, so damage must never look like one.
func TestCutForeignFile(t *testing.T) {
	for _, format := range []string{"gzip", "zstd"} {
		whole := formats[format](t, "{}\n{}\n{}\n")
		for size := 4; size < len(whole); size++ {
			if _, err := readForeign("a", whole[:size]); err == nil || errors.Is(err, ErrFormat) {
				t.Errorf("%d of %d bytes of %s: got %v", size, len(whole), format, err)
			}
		}
	}
}

func TestForeignVisitorsErrorHasItsLine(t *testing.T) {
	refusal := errors.New("refused")
	err := EachForeign("a", strings.NewReader("\n\n{}\n{}\n"), func([]byte) error { return refusal })
	if !errors.Is(err, refusal) || !strings.Contains(err.Error(), "at line 3") {
		t.Errorf("got %v", err)
	}
}
