package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func mustRead(t *testing.T, data []byte, err error) Contents {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	contents, err := Read(data)
	if err != nil {
		t.Fatal(err)
	}
	return contents
}

// The rows fill several row groups, and outgrow the dictionary in each.
func TestRowsComeBack(t *testing.T) {
	const rows = 20_000
	padding := strings.Repeat("x", 2000)
	want := func(i int) []any {
		if i%7 == 0 {
			return []any{nil, nil, nil, nil}
		}
		return []any{int64(-i), float64(i) / 3, fmt.Sprint(i, padding), time.Unix(int64(i), 0).UTC()}
	}
	var data bytes.Buffer
	w := NewWriter(&data, []Field{
		{Name: "n", Type: BigInt}, {Name: "x", Type: Double}, {Name: "s", Type: String, Dictionary: true}, {Name: "t", Type: Timestamp},
	})
	w.groupBytes = 2 << 20
	for i := range rows {
		if row := want(i); row[0] == nil {
			for column := range row {
				w.Null(column)
			}
		} else {
			w.BigInt(0, row[0].(int64))
			w.Double(1, row[1].(float64))
			w.String(2, []byte(row[2].(string)))
			w.Timestamp(3, int64(i)*1e6)
		}
		if err := w.EndRow(); err != nil {
			t.Fatal(err)
		}
	}
	if w.Size() < 1000 {
		t.Errorf("only %d bytes were written before Close", w.Size())
	}
	err := w.Close()
	got := mustRead(t, data.Bytes(), err)
	if len(got.Rows) != rows {
		t.Fatalf("%d rows", len(got.Rows))
	}
	for i, row := range got.Rows {
		if !slices.Equal(row, want(i)) {
			t.Fatalf("row %d is %.30v", i, row)
		}
	}
}

var errFull = errors.New("disk full")

// hiccup fails one write and takes the rest.
type hiccup struct{ writesBefore int }

func (h *hiccup) Write(p []byte) (int, error) {
	if h.writesBefore--; h.writesBefore == -1 {
		return 0, errFull
	}
	return len(p), nil
}

func TestNoFailedWriteIsLost(t *testing.T) {
	for failing := 0; ; failing++ {
		to := &hiccup{failing}
		w := NewWriter(to, []Field{{Name: "s", Type: String, Dictionary: true}})
		w.String(0, []byte("a"))
		err := errors.Join(w.EndRow(), w.Close())
		if failed := to.writesBefore < 0; failed != errors.Is(err, errFull) {
			t.Fatalf("write %d: %v", failing, err)
		} else if !failed {
			return
		}
	}
}

func TestReadRefusesACutFile(t *testing.T) {
	var data bytes.Buffer
	if err := NewWriter(&data, []Field{{Name: "n", Type: BigInt}}).Close(); err != nil {
		t.Fatal(err)
	}
	for cut := range data.Len() {
		if _, err := Read(data.Bytes()[:cut]); err == nil {
			t.Errorf("%d of %d bytes were read as a file", cut, data.Len())
		}
	}
}
