package icebergtable

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/hourgate/hourgate/internal/config"
	protocol "github.com/hourgate/hourgate/internal/storage/iceberg"
)

// wanted returns the columns that refine writes. The catalog chooses their ids.
func (s *session) wanted() []iceberg.NestedField {
	ids := 0
	return fieldsOf(slices.Concat(s.Columns, []protocol.Column{{Name: config.SourceColumn, Type: "STRING"}, {Name: config.HourColumn, Type: "TIMESTAMP"}}),
		func() int { ids++; return ids })
}

var primitives = map[string]iceberg.Type{
	"BOOLEAN": iceberg.PrimitiveTypes.Bool, "INT": iceberg.PrimitiveTypes.Int32, "BIGINT": iceberg.PrimitiveTypes.Int64,
	"DOUBLE": iceberg.PrimitiveTypes.Float64, "STRING": iceberg.PrimitiveTypes.String, "TIMESTAMP": iceberg.PrimitiveTypes.TimestampTz,
}

func fieldsOf(columns []protocol.Column, nextID func() int) (fields []iceberg.NestedField) {
	text := iceberg.PrimitiveTypes.String
	for _, c := range columns {
		f := iceberg.NestedField{ID: nextID(), Name: c.Name, Type: primitives[c.Type]}
		switch c.Type {
		case "MAP<STRING,STRING>":
			f.Type = &iceberg.MapType{KeyID: nextID(), KeyType: text, ValueID: nextID(), ValueType: text}
		case "ARRAY<STRING>":
			f.Type = &iceberg.ListType{ElementID: nextID(), Element: text}
		case "STRUCT":
			f.Type = &iceberg.StructType{FieldList: fieldsOf(c.Fields, nextID)}
		}
		fields = append(fields, f)
	}
	return fields
}

func (s *session) check(ctx context.Context) error {
	t, err := s.catalog.LoadTable(ctx, s.name)
	if isAbsent(err) {
		return nil
	} else if err != nil {
		return err
	} else if err := s.requireUsable(t.Metadata()); err != nil {
		return err
	}
	_, err = evolve(t.NewTransaction().UpdateSchema(true, false), nil, t.Schema().Fields(), s.wanted())
	return err
}

// prepare gives the table the columns that it lacks, and returns the id of every field.
func (s *session) prepare(ctx context.Context) (ids map[string]int, err error) {
	var m table.Metadata
	err = retryConflicts(func() error {
		t, err := s.load(ctx)
		if err != nil {
			return err
		}
		update := t.NewTransaction().UpdateSchema(true, false)
		changed, err := evolve(update, nil, t.Schema().Fields(), s.wanted())
		if m = t.Metadata(); !changed || err != nil {
			return err
		}
		updates, requirements, err := update.BuildUpdates()
		if err == nil {
			requirements = append(requirements, table.AssertTableUUID(m.TableUUID()), table.AssertLastAssignedFieldID(m.LastColumnID()))
			m, _, err = s.catalog.CommitTable(ctx, s.name, requirements, updates)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return fieldIDs(m.CurrentSchema()), nil
}

func fieldIDs(schema *iceberg.Schema) map[string]int {
	ids := map[string]int{}
	for id := range schema.HighestFieldID() + 1 {
		if name, exists := schema.FindColumnName(id); exists {
			ids[name] = id
		}
	}
	return ids
}

// promotions are the changes of type that Iceberg allows, of those that refine can need.
var promotions = map[iceberg.Type]iceberg.Type{iceberg.PrimitiveTypes.Int32: iceberg.PrimitiveTypes.Int64, iceberg.PrimitiveTypes.Float32: iceberg.PrimitiveTypes.Float64}

// evolve adds to an update what the fields of a table, or of a struct in it, need in order to take refine's.
// Other fields stay, and are NULL in refine's rows.
func evolve(update *table.UpdateSchema, parent []string, has, wanted []iceberg.NestedField) (changed bool, err error) {
	for _, f := range has {
		if f.Required {
			return false, fmt.Errorf("its column %s is required, but refine may leave any column NULL: make it optional", dotted(parent, f.Name))
		}
	}
	for _, want := range wanted {
		path := append(slices.Clip(parent), want.Name)
		at := slices.IndexFunc(has, func(f iceberg.NestedField) bool { return strings.EqualFold(f.Name, want.Name) })
		if at < 0 {
			update.AddColumn(path, want.Type, "", false, nil)
			changed = true
			continue
		}
		have := has[at]
		haveStruct, _ := have.Type.(*iceberg.StructType)
		wantStruct, _ := want.Type.(*iceberg.StructType)
		switch {
		case have.Name != want.Name:
			return false, fmt.Errorf("it spells the column %s as %s: use that spelling in columns", dotted(parent, want.Name), have.Name)
		case haveStruct != nil && wantStruct != nil:
			inner, err := evolve(update, path, haveStruct.FieldList, wantStruct.FieldList)
			if changed = changed || inner; err != nil {
				return false, err
			}
		case spelled(have.Type) == spelled(want.Type):
		case promotions[have.Type] == want.Type:
			update.UpdateColumn(path, table.ColumnUpdate{FieldType: iceberg.Optional[iceberg.Type]{Val: want.Type, Valid: true}})
			changed = true
		default:
			return false, fmt.Errorf("its column %s is a %s, and Iceberg cannot change that to a %s: restore the type in columns, or give the column a new name",
				dotted(parent, want.Name), spelled(have.Type), spelled(want.Type))
		}
	}
	return changed, nil
}

func dotted(parent []string, name string) string {
	return strings.Join(append(slices.Clip(parent), name), ".")
}

// spelled describes a type without its ids.
func spelled(t iceberg.Type) string {
	switch t := t.(type) {
	case *iceberg.MapType:
		return fmt.Sprintf("map of %s to %s%s", spelled(t.KeyType), nonNull(t.ValueRequired), spelled(t.ValueType))
	case *iceberg.ListType:
		return "list of " + nonNull(t.ElementRequired) + spelled(t.Element)
	case *iceberg.StructType:
		return "struct"
	}
	return t.String()
}

func nonNull(required bool) string {
	if required {
		return "required "
	}
	return ""
}
