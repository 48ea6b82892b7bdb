// Package table writes and reads Parquet, and describes the statistics tables. No other package
// imports Arrow.
package table

import (
	"fmt"

	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/compress"
	"github.com/apache/arrow/go/v15/parquet/schema"
)

// Type is a column's type, spelled as Hive and Spark spell it.
type Type string

// As Go values these are int64, float64, string and time.Time. NULL is nil.
const (
	BigInt    Type = "BIGINT"
	Double    Type = "DOUBLE"
	String    Type = "STRING"
	Timestamp Type = "TIMESTAMP"
)

// Field is a column of a file. Any column may hold NULL.
type Field struct {
	Name string
	Type Type
	// Dictionary suits a column with few distinct values. On any other it only costs CPU.
	Dictionary bool
}

const noFieldID = -1

func (f Field) node() schema.Node {
	optional := parquet.Repetitions.Optional
	switch f.Type {
	case BigInt:
		return schema.NewInt64Node(f.Name, optional, noFieldID)
	case Double:
		return schema.NewFloat64Node(f.Name, optional, noFieldID)
	case String:
		return schema.Must(schema.NewPrimitiveNodeLogical(
			f.Name, optional, schema.StringLogicalType{}, parquet.Types.ByteArray, -1, noFieldID))
	case Timestamp:
		instant := schema.NewTimestampLogicalType(true, schema.TimeUnitMicros)
		return schema.Must(schema.NewPrimitiveNodeLogical(f.Name, optional, instant, parquet.Types.Int64, -1, noFieldID))
	default:
		panic(fmt.Sprintf("column %s has the unknown type %q", f.Name, f.Type))
	}
}

func rootNode(fields []Field) *schema.GroupNode {
	var nodes schema.FieldList
	for _, f := range fields {
		nodes = append(nodes, f.node())
	}
	// Arrow's own choice, a repeated root, is refused by some readers.
	return schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, nodes, noFieldID))
}

func properties(fields []Field) *parquet.WriterProperties {
	options := []parquet.WriterProperty{
		parquet.WithCompression(compress.Codecs.Snappy),
		parquet.WithDataPageSize(pageBytes),
	}
	for _, f := range fields {
		options = append(options,
			parquet.WithDictionaryFor(f.Name, f.Dictionary),
			// Arrow keeps a string's minimum and maximum by reference, and the Writer reuses that memory.
			// Rows come in no order of any string, so no reader could skip by them anyway.
			parquet.WithStatsFor(f.Name, f.Type != String))
	}
	return parquet.NewWriterProperties(options...)
}
