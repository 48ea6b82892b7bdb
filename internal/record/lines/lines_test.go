package lines

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// formats store each part as a member or frame of its own.
var formats = map[string]func(t *testing.T, part string) []byte{
	"plain": func(_ *testing.T, part string) []byte { return []byte(part) },
	"gzip": func(t *testing.T, part string) []byte {
		var b bytes.Buffer
		w := gzip.NewWriter(&b)
		_, err := io.WriteString(w, part)
		if err := errors.Join(err, w.Close()); err != nil {
			t.Fatal(err)
		}
		return b.Bytes()
	},
	"zstd": func(t *testing.T, part string) []byte {
		w, err := zstd.NewWriter(nil)
		if err != nil {
			t.Fatal(err)
		}
		return w.EncodeAll([]byte(part), nil)
	},
}

func readAll(stored io.Reader) (all []string, err error) {
	r, err := Open(stored)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for {
		line, err := r.Next()
		if errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return all, err
		}
		all = append(all, string(line))
	}
}

func TestEveryFormatGivesTheSameLines(t *testing.T) {
	long := strings.Repeat("x", 3*bufferSize)
	for name, store := range formats {
		for _, c := range []struct{ parts, want []string }{
			{[]string{""}, nil},
			{[]string{"a"}, []string{"a"}},
			{[]string{"a\n\nb", "", "c\r\n"}, []string{"a", "", "bc\r"}},
			{[]string{long, "\na\n", long}, []string{long, "a", long}},
		} {
			var stored []byte
			for _, part := range c.parts {
				stored = append(stored, store(t, part)...)
			}
			if got, err := readAll(bytes.NewReader(stored)); err != nil || !slices.Equal(got, c.want) {
				t.Errorf("%s %.20q: got %.20q, %v", name, c.parts, got, err)
			}
		}
	}
}

func TestDamageIsAnError(t *testing.T) {
	for _, name := range []string{"gzip", "zstd"} {
		part := formats[name](t, strings.Repeat("{\"a\":1}\n", 100))
		stored := slices.Concat(part, part)
		for cut := 4; cut < len(stored); cut++ {
			if _, err := readAll(bytes.NewReader(stored[:cut])); (err == nil) != (cut == len(part)) {
				t.Errorf("%s cut at %d of %d: %v", name, cut, len(stored), err)
			}
		}
		stored[len(stored)-1]++
		if _, err := readAll(bytes.NewReader(stored)); err == nil {
			t.Errorf("%s: a wrong checksum passed", name)
		}
	}
}

func TestLengthLimit(t *testing.T) {
	longest := strings.Repeat("x", MaxLength)
	got, err := readAll(strings.NewReader(longest + "\n" + longest + "x\n"))
	if len(got) != 1 || !errors.Is(err, ErrTooLong) || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("%d lines, %v", len(got), err)
	}
}

func TestNextDoesNotAllocate(t *testing.T) {
	r, err := Open(strings.NewReader(strings.Repeat("{}\n", 2000)))
	if err != nil {
		t.Fatal(err)
	}
	if n := testing.AllocsPerRun(1000, func() { _, err = r.Next() }); n != 0 || err != nil {
		t.Errorf("%v allocations, %v", n, err)
	}
}
