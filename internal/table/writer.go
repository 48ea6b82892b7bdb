package table

import (
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/apache/arrow/go/v15/parquet/schema"
	"golang.org/x/text/encoding/unicode"
)

// The sizes count values before encoding and compression.
const (
	batchRows  = 256 // Few enough that a batch is still in the CPU's cache when it is encoded.
	batchBytes = 1 << 20
	pageBytes  = 256 << 10
	// groupBytes bounds a Writer's memory: a row group is held, compressed, until it is whole.
	groupBytes = 128 << 20
)

// formatKey names the version of the files' layout in their metadata.
const formatKey, formatVersion = "hourgate.version", "1"

// Writer streams rows into one snappy Parquet file. For each row, give every column one value of its
// type, or Null, and then call EndRow. It is not safe for concurrent use.
type Writer struct {
	sink    *sink
	file    *file.Writer
	group   file.BufferedRowGroupWriter // Nil between groups.
	columns [][]batch                   // Each column has one or more leaves.
	text    []byte                      // Holds the batch's strings.
	rows    int                         // In the batch.
	grouped int                         // Bytes in the group.
}

// batch is a column's values that await encoding. A NULL has a level and no value.
type batch struct {
	levels   []int16
	repeats  []int16
	top      int16
	repeated bool
	bools    []bool
	smalls   []int32
	ints     []int64
	doubles  []float64
	strings  []parquet.ByteArray
}

// Parquet's definition levels for a column that is not nested.
const absent, present = 0, 1

// NewWriter begins a file. An error of w is returned by a later EndRow or by Close.
func NewWriter(w io.Writer, fields []Field) *Writer {
	s := &sink{to: w}
	columns := make([][]batch, len(fields))
	for i, f := range fields {
		leaves := schema.NewSchema(rootNode([]Field{f}))
		for j := range leaves.NumColumns() {
			c := leaves.Column(j)
			columns[i] = append(columns[i], batch{top: c.MaxDefinitionLevel(), repeated: c.MaxRepetitionLevel() > 0})
		}
	}
	return &Writer{
		sink:    s,
		file:    file.NewParquetWriter(s, rootNode(fields), file.WithWriterProps(properties(fields))),
		columns: columns,
	}
}

// Entry is a key of a map and its value, which Null makes NULL.
type Entry struct {
	Key, Value []byte
	Null       bool
}

func (b *batch) level(definition int16, position int) {
	b.levels = append(b.levels, definition)
	if b.repeated {
		b.repeats = append(b.repeats, int16(min(position, 1)))
	}
}

func (w *Writer) Null(column int) {
	for i := range w.columns[column] {
		w.columns[column][i].level(absent, 0)
	}
}

func (w *Writer) Boolean(column int, is bool) {
	b := &w.columns[column][0]
	b.levels, b.bools = append(b.levels, present), append(b.bools, is)
}

func (w *Writer) Int(column int, n int32) {
	b := &w.columns[column][0]
	b.levels, b.smalls = append(b.levels, present), append(b.smalls, n)
}

// Map copies entries, whose keys must differ. No entries give an empty map.
func (w *Writer) Map(column int, entries []Entry) {
	keys, values := &w.columns[column][0], &w.columns[column][1]
	if len(entries) == 0 {
		keys.level(present, 0)
		values.level(present, 0)
	}
	for i, e := range entries {
		w.add(keys, e.Key, i)
		if e.Null {
			values.level(values.top-1, i)
		} else {
			w.add(values, e.Value, i)
		}
	}
}

// Strings copies an array. No texts give an empty one.
func (w *Writer) Strings(column int, texts [][]byte) { w.Struct(column, texts) }

// Struct copies a struct's members. A string member is a list of one, or of none for NULL.
func (w *Writer) Struct(column int, members ...[][]byte) {
	for m, texts := range members {
		b := &w.columns[column][m]
		if len(texts) == 0 && b.repeated {
			b.level(b.top-2, 0)
		} else if len(texts) == 0 {
			b.level(b.top-1, 0)
		}
		for i, text := range texts {
			w.add(b, text, i)
		}
	}
}

func (w *Writer) BigInt(column int, n int64) {
	b := &w.columns[column][0]
	b.levels, b.ints = append(b.levels, present), append(b.ints, n)
}

func (w *Writer) Double(column int, x float64) {
	b := &w.columns[column][0]
	b.levels, b.doubles = append(b.levels, present), append(b.doubles, x)
}

func (w *Writer) Timestamp(column int, unixSeconds int64) { w.BigInt(column, unixSeconds*1e6) }

// String copies text. What is not UTF-8 becomes U+FFFD, or readers would refuse the whole file.
func (w *Writer) String(column int, text []byte) { w.add(&w.columns[column][0], text, 0) }

func (w *Writer) add(b *batch, text []byte, position int) {
	if !utf8.Valid(text) {
		text, _ = unicode.UTF8.NewDecoder().Bytes(text) // It replaces, and never fails.
	}
	start := len(w.text)
	w.text = append(w.text, text...)
	b.level(b.top, position)
	b.strings = append(b.strings, w.text[start:])
}

// EndRow completes a row.
func (w *Writer) EndRow() error {
	if w.rows++; w.rows < batchRows && len(w.text) < batchBytes {
		return nil
	}
	if err := w.encodeBatch(); err != nil || w.grouped < groupBytes {
		return err
	}
	return w.endGroup()
}

// Size is how many bytes have been written out. It grows by whole row groups.
func (w *Writer) Size() int64 { return w.sink.size }

// Close completes the file. It does not close what was given to NewWriter.
func (w *Writer) Close() error {
	if err := w.encodeBatch(); err != nil {
		return err
	}
	if err := w.endGroup(); err != nil {
		return err
	}
	if err := errors.Join(w.file.AppendKeyValueMetadata(formatKey, formatVersion), w.file.Close()); err != nil {
		return err
	}
	return w.sink.err
}

func (w *Writer) encodeBatch() error {
	if w.rows == 0 {
		return nil
	}
	if w.group == nil {
		w.group = w.file.AppendBufferedRowGroup()
	}
	leaf := 0
	for _, column := range w.columns {
		for i := range column {
			chunk, err := w.group.Column(leaf)
			leaf++
			if err != nil {
				return err
			}
			if err := column[i].encode(chunk, w.rows); err != nil {
				return fmt.Errorf("column %s: %w", chunk.Descr().Name(), err)
			}
		}
	}
	w.grouped += len(w.text) + 4*w.rows*len(w.columns)
	w.text, w.rows = w.text[:0], 0
	return nil
}

func (b *batch) encode(chunk file.ColumnChunkWriter, rows int) (err error) {
	if !b.repeated && len(b.levels) != rows {
		return fmt.Errorf("%d values for %d rows", len(b.levels), rows)
	}
	switch chunk := chunk.(type) {
	case *file.Int64ColumnChunkWriter:
		_, err = chunk.WriteBatch(b.ints, b.levels, nil)
	case *file.Float64ColumnChunkWriter:
		_, err = chunk.WriteBatch(b.doubles, b.levels, nil)
	case *file.ByteArrayColumnChunkWriter:
		_, err = chunk.WriteBatch(b.strings, b.levels, b.repeats)
	case *file.BooleanColumnChunkWriter:
		_, err = chunk.WriteBatch(b.bools, b.levels, nil)
	case *file.Int32ColumnChunkWriter:
		_, err = chunk.WriteBatch(b.smalls, b.levels, nil)
	}
	*b = batch{b.levels[:0], b.repeats[:0], b.top, b.repeated, b.bools[:0], b.smalls[:0], b.ints[:0], b.doubles[:0], b.strings[:0]}
	return err
}

func (w *Writer) endGroup() error {
	if w.group == nil {
		return nil
	}
	err := w.group.Close()
	w.group, w.grouped = nil, 0
	return errors.Join(err, w.sink.err)
}

// sink keeps the first error of writing from Arrow, which drops some and panics on others.
type sink struct {
	to   io.Writer
	size int64
	err  error
}

func (s *sink) Write(p []byte) (int, error) {
	if s.err == nil {
		_, s.err = s.to.Write(p)
	}
	s.size += int64(len(p))
	return len(p), nil
}
