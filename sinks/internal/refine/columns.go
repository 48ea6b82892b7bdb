package refine

import (
	"slices"

	"github.com/hourgate/hourgate/internal/table"
)

// column is one column of the refined table.
type column struct {
	table.Field
	// derive writes the column's value for a row. It is nil for a raw column, which copies the key of its name.
	derive func(*derived, cell)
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
	rule("is_pageview", table.Boolean, func(d *derived, c cell) { c.flag(d.pageview) }),
	rule("is_redirect_to_pageview", table.Boolean, func(d *derived, c cell) { c.flag(d.redirect) }),
	rule("is_api_request", table.Boolean, func(d *derived, c cell) { c.flag(d.request.IsAPIRequest()) }),
	rule("record_version", table.String, func(d *derived, c cell) { c.text(d.version) }),
	{table.Field{Name: "client_ip", Type: table.String}, func(d *derived, c cell) { c.text(d.ip) }},
	rule("geocoded_data", table.StringMap, func(d *derived, c cell) { c.shared(d.city) }),
	raw("x_cache", table.String),
	rule("user_agent_map", table.StringMap, func(d *derived, c cell) { c.shared(d.agent.entries) }),
	rule("x_analytics_map", table.StringMap, func(d *derived, c cell) { c.entries(d.request.Analytics) }),
	rule("ts", table.Timestamp, func(d *derived, c cell) { c.timestamp(d.row.second()) }),
	rule("access_method", table.String, func(d *derived, c cell) { c.text(d.request.AccessMethod()) }),
	rule("agent_type", table.String, agentType),
	rule("is_zero", table.Boolean, func(_ *derived, c cell) { c.null() }),
	rule("referer_class", table.String, func(d *derived, c cell) { c.text(d.referer.Class) }),
	rule("normalized_host", table.Struct, func(d *derived, c cell) { c.w.Struct(c.column, d.host.normalized...) },
		member("project_class"), member("project"), table.Field{Name: "qualifiers", Type: table.StringArray},
		member("tld"), member("project_family")),
	rule("pageview_info", table.StringMap, func(d *derived, c cell) { c.entries(d.pageInfo) }),
	rule("page_id", table.BigInt, func(d *derived, c cell) { c.bigInt(d.request.PageID()) }),
	rule("namespace_id", table.Int, func(d *derived, c cell) { c.integer(d.request.NamespaceID()) }),
	rule("tags", table.StringArray, func(d *derived, c cell) { c.w.Strings(c.column, d.tags) }),
	rule("isp_data", table.StringMap, func(d *derived, c cell) { c.shared(d.provider) }),
	rule("ip_provenance", table.String, func(d *derived, c cell) { c.text(d.provenance) }),
	repetitive("accept"),
	repetitive("tls"),
	rule("tls_map", table.StringMap, tlsMap),
	repetitive("ch_ua"),
	repetitive("ch_ua_mobile"),
	repetitive("ch_ua_platform"),
	repetitive("ch_ua_arch"),
	repetitive("ch_ua_bitness"),
	repetitive("ch_ua_full_version_list"),
	repetitive("ch_ua_model"),
	repetitive("ch_ua_platform_version"),
	rule("referer_data", table.Struct, refererData, member("referer_class"), member("referer_name")),
	repetitive("termination_state"),
}

func raw(name string, t table.Type) column { return column{Field: table.Field{Name: name, Type: t}} }

// repetitive is a raw string column with few distinct values.
func repetitive(name string) column {
	return column{Field: table.Field{Name: name, Type: table.String, Dictionary: true}}
}

// rule is a derived column, whose strings mostly repeat.
func rule(name string, t table.Type, derive func(*derived, cell), members ...table.Field) column {
	return column{table.Field{Name: name, Type: t, Dictionary: true, Fields: members}, derive}
}

func member(name string) table.Field { return table.Field{Name: name, Type: table.String} }

func agentType(d *derived, c cell) {
	if d.request.UserAgent == nil {
		c.null()
	} else {
		c.text(d.agent.kind)
	}
}

func tlsMap(d *derived, c cell) {
	if d.tls.null {
		c.null()
	} else {
		c.shared(d.tls.pairs)
	}
}

func refererData(d *derived, c cell) {
	c.w.Struct(c.column, [][]byte{d.referer.Class}, [][]byte{d.referer.Name})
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
