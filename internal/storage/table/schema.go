// Package table writes and reads Parquet, and describes the statistics tables. No other package
// imports Arrow.
package table

import (
	"fmt"
	"strings"

	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/schema"
)

// Type is a column's type, spelled as Hive and Spark spell it.
type Type string

// The types of columns.
const (
	Boolean     Type = "BOOLEAN"
	Int         Type = "INT"
	BigInt      Type = "BIGINT"
	Double      Type = "DOUBLE"
	String      Type = "STRING"
	Timestamp   Type = "TIMESTAMP"
	StringMap   Type = "MAP<STRING,STRING>"
	StringArray Type = "ARRAY<STRING>"
	Struct      Type = "STRUCT" // SQLType adds the members.
)

// Field is a column, or a member of a struct. Any may be NULL.
type Field struct {
	Name string
	Type Type
	// Dictionary suits strings with few distinct values. On any other it only costs CPU.
	// It applies to every string within a map, array or struct.
	Dictionary bool
	// Fields are a Struct's members, each a String or a StringArray.
	Fields []Field
}

// SQLType is the whole type as a CREATE TABLE of Hive or Spark spells it.
func (f Field) SQLType() string {
	if f.Type != Struct {
		return string(f.Type)
	}
	members := make([]string, len(f.Fields))
	for i, m := range f.Fields {
		members[i] = "`" + strings.ReplaceAll(m.Name, "`", "``") + "`:" + m.SQLType()
	}
	return "STRUCT<" + strings.Join(members, ",") + ">"
}

const noFieldID = -1

// FieldIDs are Iceberg's, by paths such as tags, tags.element, tls_map.key and normalized_host.project.
type FieldIDs map[string]int

func (ids FieldIDs) of(path string) int32 {
	if id, has := ids[path]; has {
		return int32(id)
	}
	return noFieldID
}

// node gives maps and arrays the three levels, and the names, that Parquet's specification asks for.
func (f Field) node(ids FieldIDs, path string) schema.Node {
	optional, id := parquet.Repetitions.Optional, ids.of(path)
	switch f.Type {
	case Boolean:
		return schema.NewBooleanNode(f.Name, optional, id)
	case Int:
		return schema.NewInt32Node(f.Name, optional, id)
	case BigInt:
		return schema.NewInt64Node(f.Name, optional, id)
	case Double:
		return schema.NewFloat64Node(f.Name, optional, id)
	case String:
		return stringNode(f.Name, optional, id)
	case Timestamp:
		instant := schema.NewTimestampLogicalType(true, schema.TimeUnitMicros)
		return schema.Must(schema.NewPrimitiveNodeLogical(f.Name, optional, instant, parquet.Types.Int64, -1, id))
	case StringMap:
		return collectionNode(f.Name, id, schema.MapLogicalType{}, "key_value",
			stringNode("key", parquet.Repetitions.Required, ids.of(path+".key")), stringNode("value", optional, ids.of(path+".value")))
	case StringArray:
		return collectionNode(f.Name, id, schema.NewListLogicalType(), "list", stringNode("element", optional, ids.of(path+".element")))
	case Struct:
		var members schema.FieldList
		for _, m := range f.Fields {
			if m.Type != String && m.Type != StringArray {
				panic(fmt.Sprintf("member %s of column %s has the type %q", m.Name, f.Name, m.Type))
			}
			members = append(members, m.node(ids, path+"."+m.Name))
		}
		return schema.MustGroup(schema.NewGroupNode(f.Name, optional, members, id))
	default:
		panic(fmt.Sprintf("column %s has the unknown type %q", f.Name, f.Type))
	}
}

func stringNode(name string, r parquet.Repetition, id int32) schema.Node {
	return schema.Must(schema.NewPrimitiveNodeLogical(name, r, schema.StringLogicalType{}, parquet.Types.ByteArray, -1, id))
}

func collectionNode(name string, id int32, kind schema.LogicalType, itemName string, item ...schema.Node) schema.Node {
	items := schema.MustGroup(schema.NewGroupNode(itemName, parquet.Repetitions.Repeated, item, noFieldID))
	return schema.MustGroup(schema.NewGroupNodeLogical(name, parquet.Repetitions.Optional, schema.FieldList{items}, kind, id))
}

func rootNode(fields []Field, ids FieldIDs) *schema.GroupNode {
	var nodes schema.FieldList
	for _, f := range fields {
		nodes = append(nodes, f.node(ids, f.Name))
	}
	// Arrow's own choice, a repeated root, is refused by some readers.
	return schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, nodes, noFieldID))
}

// dictionaries says of each of the field's leaves whether it has a dictionary.
func (f Field) dictionaries() (leaves []bool) {
	switch f.Type {
	case String, StringArray:
		return []bool{f.Dictionary}
	case StringMap:
		return []bool{f.Dictionary, f.Dictionary}
	case Struct:
		for _, m := range f.Fields {
			leaves = append(leaves, f.Dictionary || m.Dictionary)
		}
		return leaves
	default:
		return []bool{false}
	}
}
