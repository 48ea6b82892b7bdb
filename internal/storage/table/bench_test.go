//go:build unix

package table

import (
	"fmt"
	"io"
	"math/rand/v2"
	"syscall"
	"testing"
	"time"
)

// webRows makes rows in the shape of the refined table: 54 columns, with 27 map entries a row.
func webRows(count int) (fields []Field, rows [][]func(*Writer)) {
	random := rand.New(rand.NewPCG(1, 2))
	// texts draws from distinct values of a size, a few of them often. A third of each is noise.
	texts := func(distinct, size int) func() []byte {
		zipf, made := rand.NewZipf(random, 1.2, 1, uint64(distinct-1)), map[uint64][]byte{}
		return func() []byte {
			n := zipf.Uint64()
			if distinct > count {
				n = random.Uint64()
			}
			for len(made[n]) < size {
				made[n] = fmt.Appendf(made[n], "%04x/wiki/%d;", random.IntN(1<<16), len(made[n]))
			}
			return made[n][:size]
		}
	}
	rows = make([][]func(*Writer), count)
	add := func(columns int, f Field, cell func(column int) func(*Writer)) {
		for range columns {
			f.Name = fmt.Sprint("c", len(fields))
			for i := range rows {
				rows[i] = append(rows[i], cell(len(fields)))
			}
			fields = append(fields, f)
		}
	}
	const unique = 1 << 30
	for _, s := range []struct{ columns, distinct, size int }{
		{16, 5, 8}, {8, 300, 20}, {2, 2000, 110}, {2, unique, 14}, {5, unique, 50},
	} {
		draw := texts(s.distinct, s.size)
		add(s.columns, Field{Type: String, Dictionary: s.distinct < unique}, func(c int) func(*Writer) {
			text := draw()
			return func(w *Writer) { w.String(c, text) }
		})
	}
	add(4, Field{Type: BigInt}, func(c int) func(*Writer) {
		n := random.Int64N(100_000)
		return func(w *Writer) { w.BigInt(c, n) }
	})
	add(4, Field{Type: Boolean}, func(c int) func(*Writer) {
		is := random.IntN(4) == 0
		return func(w *Writer) { w.Boolean(c, is) }
	})
	add(4, Field{Type: String, Dictionary: true}, func(c int) func(*Writer) { return func(w *Writer) { w.Null(c) } })
	for _, size := range []int{7, 7, 4, 5, 3, 1} {
		var keys [][]byte
		var values []func() []byte
		for i := range size {
			keys, values = append(keys, fmt.Append(nil, "some_key_", i)), append(values, texts(2+i*i*20, 9))
		}
		add(1, Field{Type: StringMap, Dictionary: true}, func(c int) func(*Writer) {
			var entries []Entry
			for i, key := range keys {
				entries = append(entries, Entry{Key: key, Value: values[i]()})
			}
			return func(w *Writer) { w.Map(c, entries) }
		})
	}
	word := texts(20, 9)
	add(1, Field{Type: StringArray, Dictionary: true}, func(c int) func(*Writer) {
		tags := [][]byte{word()}[:random.IntN(2)]
		return func(w *Writer) { w.Strings(c, tags) }
	})
	members := []Field{{Name: "a", Type: String}, {Name: "b", Type: String}, {Name: "c", Type: StringArray}, {Name: "d", Type: String}}
	add(2, Field{Type: Struct, Dictionary: true, Fields: members}, func(c int) func(*Writer) {
		t := [][]byte{word(), word(), word(), word()}
		return func(w *Writer) { w.Struct(c, t[:1], t[1:2], t[2:3], t[3:]) }
	})
	return fields, rows
}

func writeCells(t testing.TB, w *Writer, row []func(*Writer)) {
	for _, cell := range row {
		cell(w)
	}
	if err := w.EndRow(); err != nil {
		t.Fatal(err)
	}
}

func cpuTime(t testing.TB) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		t.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func BenchmarkRow(b *testing.B) {
	fields, rows := webRows(2000)
	w, start := NewWriter(io.Discard, fields), cpuTime(b)
	b.ReportAllocs()
	b.ResetTimer()
	for i := range b.N {
		writeCells(b, w, rows[i%len(rows)])
	}
	if err := w.Close(); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(cpuTime(b)-start)/float64(b.N), "cpu-ns/op")
	b.ReportMetric(float64(w.Size())/float64(b.N), "file-B/op")
}

func TestRowsDoNotAllocate(t *testing.T) {
	fields, rows := webRows(100)
	w, i := NewWriter(io.Discard, fields), 0
	if n := testing.AllocsPerRun(10_000, func() { i++; writeCells(t, w, rows[i%len(rows)]) }); n > 0 {
		t.Errorf("%v allocations a row", n)
	}
}
