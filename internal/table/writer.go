package table

import (
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/file"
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
	columns []batch
	text    []byte // Holds the batch's strings.
	rows    int    // In the batch.
	grouped int    // Bytes in the group.
}

// batch is a column's values that await encoding. A NULL has a level and no value.
type batch struct {
	levels  []int16
	ints    []int64
	doubles []float64
	strings []parquet.ByteArray
}

// Parquet's definition levels for a column that is not nested.
const absent, present = 0, 1

// NewWriter begins a file. An error of w is returned by a later EndRow or by Close.
func NewWriter(w io.Writer, fields []Field) *Writer {
	s := &sink{to: w}
	return &Writer{
		sink:    s,
		file:    file.NewParquetWriter(s, rootNode(fields), file.WithWriterProps(properties(fields))),
		columns: make([]batch, len(fields)),
	}
}

func (w *Writer) Null(column int) {
	b := &w.columns[column]
	b.levels = append(b.levels, absent)
}

func (w *Writer) BigInt(column int, n int64) {
	b := &w.columns[column]
	b.levels, b.ints = append(b.levels, present), append(b.ints, n)
}

func (w *Writer) Double(column int, x float64) {
	b := &w.columns[column]
	b.levels, b.doubles = append(b.levels, present), append(b.doubles, x)
}

func (w *Writer) Timestamp(column int, unixSeconds int64) { w.BigInt(column, unixSeconds*1e6) }

// String copies text. What is not UTF-8 becomes U+FFFD, or readers would refuse the whole file.
func (w *Writer) String(column int, text []byte) {
	if !utf8.Valid(text) {
		text, _ = unicode.UTF8.NewDecoder().Bytes(text) // It replaces, and never fails.
	}
	start := len(w.text)
	w.text = append(w.text, text...)
	b := &w.columns[column]
	b.levels, b.strings = append(b.levels, present), append(b.strings, w.text[start:])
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
	for i := range w.columns {
		chunk, err := w.group.Column(i)
		if err != nil {
			return err
		}
		if err := w.columns[i].encode(chunk, w.rows); err != nil {
			return fmt.Errorf("column %s: %w", chunk.Descr().Name(), err)
		}
	}
	w.grouped += len(w.text) + 4*w.rows*len(w.columns)
	w.text, w.rows = w.text[:0], 0
	return nil
}

func (b *batch) encode(chunk file.ColumnChunkWriter, rows int) (err error) {
	if len(b.levels) != rows {
		return fmt.Errorf("%d values for %d rows", len(b.levels), rows)
	}
	switch chunk := chunk.(type) {
	case *file.Int64ColumnChunkWriter:
		_, err = chunk.WriteBatch(b.ints, b.levels, nil)
	case *file.Float64ColumnChunkWriter:
		_, err = chunk.WriteBatch(b.doubles, b.levels, nil)
	case *file.ByteArrayColumnChunkWriter:
		_, err = chunk.WriteBatch(b.strings, b.levels, nil)
	}
	*b = batch{b.levels[:0], b.ints[:0], b.doubles[:0], b.strings[:0]}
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
