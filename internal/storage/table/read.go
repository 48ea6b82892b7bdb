package table

import (
	"bytes"
	"fmt"
	"time"

	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/apache/arrow/go/v15/parquet/schema"
)

// MaxReadRows is the most rows that Read takes. A statistics file has one for each host and process.
const MaxReadRows = 10_000_000

// Contents is a whole file.
type Contents struct {
	Columns []string
	Rows    [][]any // Each value is nil, int64, float64, string or time.Time.
}

// Read decodes a file that this package wrote, if its columns are BigInt, Double, String or Timestamp.
func Read(data []byte) (contents Contents, err error) {
	defer func() {
		if cause := recover(); cause != nil { // Arrow panics on some damaged files.
			err = fmt.Errorf("damaged file: %v", cause)
		}
		if err != nil {
			contents, err = Contents{}, fmt.Errorf("read Parquet: %w", err)
		}
	}()
	reader, err := file.NewParquetReader(bytes.NewReader(data))
	if err != nil {
		return contents, err
	}
	columns := reader.MetaData().Schema
	for i := range columns.NumColumns() {
		contents.Columns = append(contents.Columns, columns.Column(i).Name())
	}
	for g := range reader.NumRowGroups() {
		group := reader.RowGroup(g)
		if group.NumRows() > int64(MaxReadRows-len(contents.Rows)) {
			return contents, fmt.Errorf("more than %d rows", MaxReadRows)
		}
		rows := make([][]any, group.NumRows())
		for i, name := range contents.Columns {
			if err := appendColumn(rows, group, i); err != nil {
				return contents, fmt.Errorf("column %s: %w", name, err)
			}
		}
		contents.Rows = append(contents.Rows, rows...)
	}
	return contents, nil
}

func appendColumn(rows [][]any, group *file.RowGroupReader, column int) error {
	chunk, err := group.Column(column)
	if err != nil {
		return err
	}
	switch chunk := chunk.(type) {
	case *file.Int64ColumnChunkReader:
		if _, ok := chunk.Descriptor().LogicalType().(*schema.TimestampLogicalType); ok {
			return appendValues(rows, chunk, func(n int64) any { return time.UnixMicro(n).UTC() })
		}
		return appendValues(rows, chunk, func(n int64) any { return n })
	case *file.Float64ColumnChunkReader:
		return appendValues(rows, chunk, func(x float64) any { return x })
	case *file.ByteArrayColumnChunkReader:
		return appendValues(rows, chunk, func(text parquet.ByteArray) any { return string(text) })
	default:
		return fmt.Errorf("unsupported type %s", chunk.Type())
	}
}

type chunkReader[T any] interface {
	ReadBatch(size int64, values []T, definitions, repetitions []int16) (rows int64, valuesRead int, err error)
	Err() error
}

// appendValues reads one value at a time, since Arrow reuses a page's memory within a larger batch.
func appendValues[T any](rows [][]any, chunk chunkReader[T], convert func(T) any) error {
	value, level := make([]T, 1), make([]int16, 1)
	for i := range rows {
		read, values, err := chunk.ReadBatch(1, value, level, nil)
		switch {
		case err != nil:
			return err
		case chunk.Err() != nil:
			return chunk.Err()
		case read == 0:
			return fmt.Errorf("ends after %d of %d rows", i, len(rows))
		case values == 0:
			rows[i] = append(rows[i], nil)
		default:
			rows[i] = append(rows[i], convert(value[0]))
		}
	}
	return nil
}
