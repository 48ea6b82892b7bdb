package refine

import (
	"slices"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/storage/table"
)

// column is one column of a refined table. It has either derive, or from and a conversion.
type column struct {
	table.Field
	// derive writes a value that rules make of the whole row.
	derive func(*derived, cell)
	// from is the path of the member that the column reads.
	from string
	conversion
	// own is the type of one of the user's columns, and empty for Wikimedia's.
	own string
}

// columnsOf returns a table's columns in order, for a source whose records have those fields.
func columnsOf(t config.Table, f config.Fields) (columns []column) {
	if t.HasWebrequest() {
		columns = webrequestColumns(f)
	}
	for _, c := range t.Columns {
		columns = append(columns, ownColumn(c))
	}
	return columns
}

func ownColumn(c config.Column) column {
	if c.Type == config.TypeRest {
		return column{Field: table.Field{Name: c.Name, Type: table.String}, derive: writeRest, own: c.Type}
	}
	how := conversions[c.Type]
	// Nobody says which strings repeat. A dictionary that fills up costs little, and is then given up.
	field := table.Field{Name: c.Name, Type: how.stored, Dictionary: c.Type != config.TypeJSON}
	return column{Field: field, from: c.Path(), conversion: how, own: c.Type}
}

func writeRest(d *derived, c cell) {
	d.rest = d.row.picker.AppendRest(d.rest[:0], len(d.row.columns))
	c.text(d.rest)
}

// Schema returns a refined table's columns, without the partition columns.
func Schema(t config.Table) []table.Field { return fieldsOf(columnsOf(t, config.Fields{})) }

func fieldsOf(columns []column) (fields []table.Field) {
	for _, c := range columns {
		fields = append(fields, c.Field)
	}
	return fields
}

// columns returns those that a job writes.
func (j Job) columns() []column {
	columns := columnsOf(j.Table, j.Fields.Fields)
	if j.FieldIDs == nil {
		return columns
	}
	source, start := []byte(j.Manifest.Source), j.Manifest.Hour.Time().UnixMicro()
	return append(columns,
		column{Field: table.Field{Name: config.SourceColumn, Type: table.String, Dictionary: true}, derive: func(_ *derived, c cell) { c.text(source) }},
		column{Field: table.Field{Name: config.HourColumn, Type: table.Timestamp}, derive: func(_ *derived, c cell) { c.w.Timestamp(c.column, start) }})
}

func hasColumnOfType(t config.Table, kind string) bool {
	return slices.ContainsFunc(t.Columns, func(c config.Column) bool { return c.Type == kind })
}
