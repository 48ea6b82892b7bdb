package table

import (
	"bytes"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/compress"
	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/apache/arrow/go/v15/parquet/schema"
)

// rowWriter is what Writer and arrowWriter have in common.
type rowWriter interface {
	Null(column int)
	Boolean(column int, is bool)
	Int(column int, n int32)
	BigInt(column int, n int64)
	Double(column int, x float64)
	Timestamp(column int, unixMicros int64)
	String(column int, text []byte)
	Strings(column int, texts [][]byte)
	Struct(column int, members ...[][]byte)
	Map(column int, entries []Entry)
	EndRow() error
	Close() error
}

// arrowWriter is Writer as it would be without our page encoder. It hands batches of rows to Arrow's column
// writers, which skips the cost of building Arrow arrays. The file is one row group.
type arrowWriter struct {
	file    *file.Writer
	group   file.BufferedRowGroupWriter
	columns [][]arrowBatch // For each field, one batch for each of its Parquet columns.
	text    []byte         // The batches' strings point into it.
	rows    int
}

type arrowBatch struct {
	to                       file.ColumnChunkWriter
	definitions, repetitions []int16
	booleans                 []bool
	ints                     []int32
	bigInts                  []int64
	doubles                  []float64
	texts                    []parquet.ByteArray
}

const arrowBatchRows = 1024

func newArrowWriter(t testing.TB, to io.Writer, fields []Field) *arrowWriter {
	root := rootNode(fields, nil)
	options := []parquet.WriterProperty{parquet.WithCompression(compress.Codecs.Snappy), parquet.WithDictionaryPageSizeLimit(dictionaryBytes)}
	leaves, next := schema.NewSchema(root), 0
	for _, f := range fields {
		for _, dictionary := range f.dictionaries() {
			c := leaves.Column(next)
			options = append(options, parquet.WithDictionaryFor(c.Path(), dictionary),
				parquet.WithStatsFor(c.Path(), c.PhysicalType() != parquet.Types.ByteArray))
			next++
		}
	}
	w := &arrowWriter{file: file.NewParquetWriter(to, root, file.WithWriterProps(parquet.NewWriterProperties(options...)))}
	w.group, next = w.file.AppendBufferedRowGroup(), 0
	for _, f := range fields {
		batches := make([]arrowBatch, len(f.dictionaries()))
		for i := range batches {
			column, err := w.group.Column(next)
			if err != nil {
				t.Fatal(err)
			}
			batches[i].to = column
			next++
		}
		w.columns = append(w.columns, batches)
	}
	return w
}

func (b *arrowBatch) levels(definition int16, position int) *arrowBatch {
	b.definitions, b.repetitions = append(b.definitions, definition), append(b.repetitions, int16(min(position, 1)))
	return b
}

func (w *arrowWriter) addText(b *arrowBatch, definition int16, position int, text []byte) {
	if !utf8.Valid(text) {
		text = repair(text)
	}
	w.text = append(w.text, text...)
	b.levels(definition, position)
	b.texts = append(b.texts, w.text[len(w.text)-len(text):])
}

// addArray takes the definition level of an empty array.
func (w *arrowWriter) addArray(b *arrowBatch, empty int16, texts [][]byte) {
	if len(texts) == 0 {
		b.levels(empty, 0)
	}
	for i, text := range texts {
		w.addText(b, empty+2, i, text)
	}
}

func (w *arrowWriter) Null(column int) {
	for i := range w.columns[column] {
		w.columns[column][i].levels(0, 0)
	}
}

func (w *arrowWriter) Boolean(column int, is bool) {
	b := w.columns[column][0].levels(1, 0)
	b.booleans = append(b.booleans, is)
}

func (w *arrowWriter) Int(column int, n int32) {
	b := w.columns[column][0].levels(1, 0)
	b.ints = append(b.ints, n)
}

func (w *arrowWriter) BigInt(column int, n int64) {
	b := w.columns[column][0].levels(1, 0)
	b.bigInts = append(b.bigInts, n)
}

func (w *arrowWriter) Double(column int, x float64) {
	b := w.columns[column][0].levels(1, 0)
	b.doubles = append(b.doubles, x)
}

func (w *arrowWriter) Timestamp(column int, unixMicros int64) { w.BigInt(column, unixMicros) }

func (w *arrowWriter) String(column int, text []byte) { w.addText(&w.columns[column][0], 1, 0, text) }

func (w *arrowWriter) Strings(column int, texts [][]byte) {
	w.addArray(&w.columns[column][0], 1, texts)
}

func (w *arrowWriter) Struct(column int, members ...[][]byte) {
	for i, texts := range members {
		switch b := &w.columns[column][i]; {
		case b.to.Descr().MaxRepetitionLevel() > 0:
			w.addArray(b, 2, texts)
		case len(texts) == 0:
			b.levels(1, 0)
		default:
			w.addText(b, 2, 0, texts[0])
		}
	}
}

func (w *arrowWriter) Map(column int, entries []Entry) {
	keys, values := &w.columns[column][0], &w.columns[column][1]
	if len(entries) == 0 {
		keys.levels(1, 0)
		values.levels(1, 0)
	}
	for _, e := range entries {
		if !utf8.Valid(e.Key) {
			entries = withValidKeys(entries)
			break
		}
	}
	for i, e := range entries {
		if w.addText(keys, 2, i, e.Key); e.Null {
			values.levels(2, i)
		} else {
			w.addText(values, 3, i, e.Value)
		}
	}
}

func (w *arrowWriter) EndRow() error {
	if w.rows++; w.rows%arrowBatchRows != 0 {
		return nil
	}
	return w.flush()
}

func (w *arrowWriter) flush() error {
	for _, batches := range w.columns {
		for i := range batches {
			if err := batches[i].flush(); err != nil {
				return err
			}
		}
	}
	w.text = w.text[:0]
	return nil
}

func (b *arrowBatch) flush() (err error) {
	if len(b.definitions) == 0 {
		return nil
	}
	switch to := b.to.(type) {
	case *file.BooleanColumnChunkWriter:
		_, err = to.WriteBatch(b.booleans, b.definitions, nil)
	case *file.Int32ColumnChunkWriter:
		_, err = to.WriteBatch(b.ints, b.definitions, nil)
	case *file.Int64ColumnChunkWriter:
		_, err = to.WriteBatch(b.bigInts, b.definitions, nil)
	case *file.Float64ColumnChunkWriter:
		_, err = to.WriteBatch(b.doubles, b.definitions, nil)
	case *file.ByteArrayColumnChunkWriter:
		_, err = to.WriteBatch(b.texts, b.definitions, b.repetitions)
	}
	*b = arrowBatch{b.to, b.definitions[:0], b.repetitions[:0], b.booleans[:0], b.ints[:0], b.bigInts[:0], b.doubles[:0], b.texts[:0]}
	return err
}

func (w *arrowWriter) Close() error {
	if err := w.flush(); err != nil {
		return err
	}
	return w.file.Close()
}

// Each seed picks the columns, their dictionaries, the number of rows, the size of a row group and every value.
func TestArrowsWriterGivesTheSameRows(t *testing.T) {
	for seed := range uint64(25) {
		random := rand.New(rand.NewPCG(seed, 0))
		all := append(nestedFields(false), Field{Name: "n", Type: BigInt}, Field{Name: "x", Type: Double}, Field{Name: "at", Type: Timestamp})
		var fields []Field
		for _, i := range random.Perm(len(all))[:1+random.IntN(len(all))] {
			all[i].Dictionary = random.IntN(2) == 0
			fields = append(fields, all[i])
		}
		rows := 1 + random.IntN(1<<random.IntN(13))

		var ours, arrows bytes.Buffer
		w := NewWriter(&ours, fields)
		w.groupBytes = 1 << (16 + random.IntN(10))
		writeRandomRows(t, w, fields, rows)
		writeRandomRows(t, newArrowWriter(t, &arrows, fields), fields, rows)

		got, want := strings.Split(readAsJSON(t, ours.Bytes()).String(), "\n"), strings.Split(readAsJSON(t, arrows.Bytes()).String(), "\n")
		if len(got) != rows+1 || len(want) != rows+1 {
			t.Fatalf("seed %d: our file has %d rows and Arrow's %d, want %d", seed, len(got)-1, len(want)-1, rows)
		}
		for i := range want {
			if got[i] != want[i] {
				t.Fatalf("seed %d: row %d is %s\nArrow's is %s", seed, i, got[i], want[i])
			}
		}
	}
}
