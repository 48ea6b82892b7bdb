package table

import (
	"bytes"
	"fmt"
)

// Column is a column of a small table whose rows are Rs.
type Column[R any] struct {
	Name string
	Type Type
	// Value returns nil, or the Go value of Type.
	Value func(R) any
}

func encode[R any](columns []Column[R], rows []R) ([]byte, error) {
	var fields []Field
	for _, c := range columns {
		fields = append(fields, Field{Name: c.Name, Type: c.Type})
	}
	var data bytes.Buffer
	w := NewWriter(&data, fields)
	for _, row := range rows {
		for i, c := range columns {
			switch value := c.Value(row).(type) {
			case nil:
				w.Null(i)
			case int64:
				w.BigInt(i, value)
			case float64:
				w.Double(i, value)
			case string:
				w.String(i, []byte(value))
			default:
				panic(fmt.Sprintf("column %s gave a %T", c.Name, value))
			}
		}
		if err := w.EndRow(); err != nil {
			return nil, err
		}
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	return data.Bytes(), nil
}
