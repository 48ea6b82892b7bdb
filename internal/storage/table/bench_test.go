package table

import (
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/hourgate/hourgate/internal/test/testenv"
)

// webRows makes rows in the shape of the refined table: 54 columns, with 27 map entries a row.
func webRows(count int) (fields []Field, rows [][]func(rowWriter)) {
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
	rows = make([][]func(rowWriter), count)
	add := func(columns int, f Field, cell func(column int) func(rowWriter)) {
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
		add(s.columns, Field{Type: String, Dictionary: s.distinct < unique}, func(c int) func(rowWriter) {
			text := draw()
			return func(w rowWriter) { w.String(c, text) }
		})
	}
	add(4, Field{Type: BigInt}, func(c int) func(rowWriter) {
		n := random.Int64N(100_000)
		return func(w rowWriter) { w.BigInt(c, n) }
	})
	add(4, Field{Type: Boolean}, func(c int) func(rowWriter) {
		is := random.IntN(4) == 0
		return func(w rowWriter) { w.Boolean(c, is) }
	})
	add(4, Field{Type: String, Dictionary: true}, func(c int) func(rowWriter) { return func(w rowWriter) { w.Null(c) } })
	for _, size := range []int{7, 7, 4, 5, 3, 1} {
		var keys [][]byte
		var values []func() []byte
		for i := range size {
			keys, values = append(keys, fmt.Append(nil, "some_key_", i)), append(values, texts(2+i*i*20, 9))
		}
		add(1, Field{Type: StringMap, Dictionary: true}, func(c int) func(rowWriter) {
			var entries []Entry
			for i, key := range keys {
				entries = append(entries, Entry{Key: key, Value: values[i]()})
			}
			return func(w rowWriter) { w.Map(c, entries) }
		})
	}
	word := texts(20, 9)
	add(1, Field{Type: StringArray, Dictionary: true}, func(c int) func(rowWriter) {
		tags := [][]byte{word()}[:random.IntN(2)]
		return func(w rowWriter) { w.Strings(c, tags) }
	})
	members := []Field{{Name: "a", Type: String}, {Name: "b", Type: String}, {Name: "c", Type: StringArray}, {Name: "d", Type: String}}
	add(2, Field{Type: Struct, Dictionary: true, Fields: members}, func(c int) func(rowWriter) {
		t := [][]byte{word(), word(), word(), word()}
		values := [][][]byte{t[:1], t[1:2], t[2:3], t[3:]}
		return func(w rowWriter) { w.Struct(c, values...) }
	})
	return fields, rows
}

func writeCells(t testing.TB, w rowWriter, row []func(rowWriter)) {
	for _, cell := range row {
		cell(w)
	}
	if err := w.EndRow(); err != nil {
		t.Fatal(err)
	}
}

// BenchmarkRow compares our page encoder with Arrow's column writers. One operation is a file of 50,000 rows.
func BenchmarkRow(b *testing.B) {
	const fileRows = 50_000
	fields, rows := webRows(2000)
	for _, c := range []struct {
		name string
		open func() rowWriter
	}{
		{"ours", func() rowWriter { return NewWriter(io.Discard, fields) }},
		{"arrow", func() rowWriter { return newArrowWriter(b, io.Discard, fields) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			start := testenv.CPUTime(b)
			for b.Loop() {
				w := c.open()
				for i := range fileRows {
					writeCells(b, w, rows[i%len(rows)])
				}
				if err := w.Close(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(testenv.CPUTime(b)-start)/fileRows/float64(b.N), "cpu-ns/row")
		})
	}
}

func TestRowsDoNotAllocate(t *testing.T) {
	fields, rows := webRows(100)
	w, i := NewWriter(io.Discard, fields), 0
	if n := testing.AllocsPerRun(10_000, func() { i++; writeCells(t, w, rows[i%len(rows)]) }); n > 0 {
		t.Errorf("%v allocations a row", n)
	}
}
