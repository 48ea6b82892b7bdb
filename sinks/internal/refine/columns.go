package refine

import (
	"slices"

	"github.com/hourgate/hourgate/internal/table"
)

// column is one column of the refined table.
type column struct {
	table.Field
	// derive writes the column's value for a row. It is nil for a raw column, which copies the key of its name.
	derive func(r *row, w *table.Writer, column int)
}

// columns are in table order.
var columns = []column{
	repetitive("hostname"),
	repetitive("server_pid"),
	raw("sequence", table.BigInt),
	repetitive("dt"),
	raw("time_firstbyte", table.Double),
	raw("ip", table.String),
	repetitive("cache_status"),
	repetitive("http_status"),
	raw("response_size", table.BigInt),
	repetitive("http_method"),
	repetitive("uri_host"),
	raw("uri_path", table.String),
	raw("uri_query", table.String),
	repetitive("content_type"),
	raw("referer", table.String),
	raw("x_forwarded_for", table.String),
	repetitive("user_agent"),
	repetitive("accept_language"),
	raw("x_analytics", table.String),
	repetitive("range"),
	raw("x_cache", table.String),
	{table.Field{Name: "ts", Type: table.Timestamp}, recordTime},
	repetitive("accept"),
	repetitive("tls"),
	repetitive("ch_ua"),
	repetitive("ch_ua_mobile"),
	repetitive("ch_ua_platform"),
	repetitive("ch_ua_arch"),
	repetitive("ch_ua_bitness"),
	repetitive("ch_ua_full_version_list"),
	repetitive("ch_ua_model"),
	repetitive("ch_ua_platform_version"),
	repetitive("termination_state"),
}

func raw(name string, t table.Type) column { return column{Field: table.Field{Name: name, Type: t}} }

// repetitive is a raw string column with few distinct values.
func repetitive(name string) column {
	return column{Field: table.Field{Name: name, Type: table.String, Dictionary: true}}
}

// Schema returns the refined table's columns, without the partition columns.
func Schema() []table.Field {
	fields := make([]table.Field, len(columns))
	for i, c := range columns {
		fields[i] = c.Field
	}
	return fields
}

// rawIndex is the position of the raw column of that name, or -1.
func rawIndex(name string) int {
	return slices.IndexFunc(columns, func(c column) bool { return c.derive == nil && c.Name == name })
}

func recordTime(r *row, w *table.Writer, column int) {
	if second, ok := r.values[r.time].Time(); ok {
		w.Timestamp(column, second)
	} else {
		w.Null(column)
	}
}
