package config

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Webrequest is the value of Loader.Base, and the name of the table that has Wikimedia's columns.
const Webrequest = "webrequest"

// Values of Column.Type.
const (
	TypeString    = "string"
	TypeBigInt    = "bigint"
	TypeDouble    = "double"
	TypeBoolean   = "boolean"
	TypeTimestamp = "timestamp"
	TypeJSON      = "json"
	TypeUserAgent = "user_agent"
	TypeGeo       = "geo"
	TypeISP       = "isp"
	TypePairs     = "pairs"
	TypeRest      = "rest"
)

// MaxColumns is how many columns of its own a loader may have.
const MaxColumns = 500

// Column is one of the user's own columns in a refined table.
type Column struct {
	Name string `yaml:"name" json:"name"`
	// From is the path of the record's member, written as in Fields. Empty means Name.
	From string `yaml:"from" json:"from,omitempty"`
	Type string `yaml:"type" json:"type"`
}

// Path is where the column's value is in a record.
func (c Column) Path() string { return cmp.Or(c.From, c.Name) }

// Table says which columns refine writes. The zero Table has Wikimedia's alone.
type Table struct {
	Base    string   `json:"base,omitempty"`
	Columns []Column `json:"columns,omitempty"`
}

// HasWebrequest reports whether the table begins with Wikimedia's columns.
func (t Table) HasWebrequest() bool { return t.Base == Webrequest || len(t.Columns) == 0 }

// Table returns the columns of a refine loader.
func (l *Loader) Table() Table { return Table{Base: l.Base, Columns: l.Columns} }

// TableName is the default name of a refine loader's table, both as a folder and in SQL.
func (l *Loader) TableName() string {
	if l.Table().HasWebrequest() {
		return Webrequest
	}
	return strings.ReplaceAll(l.Name, "-", "_")
}

// PartitionColumns are in every table's folder names, so no other column may have their names.
var PartitionColumns = []string{"webrequest_source", "year", "month", "day", "hour"}

// WebrequestColumns names Wikimedia's columns, in order. Refine defines them.
var WebrequestColumns = strings.Fields(`
	hostname server_pid sequence dt time_firstbyte ip cache_status http_status response_size http_method uri_host
	uri_path uri_query content_type referer x_forwarded_for user_agent accept_language x_analytics range is_pageview
	is_redirect_to_pageview is_api_request record_version client_ip geocoded_data x_cache user_agent_map
	x_analytics_map ts access_method agent_type is_zero referer_class normalized_host pageview_info page_id
	namespace_id tags isp_data ip_provenance accept tls tls_map ch_ua ch_ua_mobile ch_ua_platform ch_ua_arch
	ch_ua_bitness ch_ua_full_version_list ch_ua_model ch_ua_platform_version referer_data termination_state`)

// columnName is the Hive metastore's rule, and leaves nothing to escape in SQL.
var columnName = regexp.MustCompile(`^\w{1,128}$`)

func (v *validator) table(at key, l *Loader) {
	v.require(len(l.Columns) == 0 || l.Type == Refine, at.child("columns"), "is for the type refine")
	v.require(l.Base == "" || l.Type == Refine, at.child("base"), "is for the type refine")
	if l.Base != "" {
		v.oneOf(at.child("base"), &l.Base, Webrequest)
	}
	v.require(len(l.Columns) <= MaxColumns, at.child("columns"), "has more than %d items; a column of the type rest can hold the others", MaxColumns)
	v.require(l.Table().HasWebrequest() || l.TableName() != Webrequest, at.child("name"),
		"cannot be %s, which is the table of Wikimedia's columns: choose another, or set base: %[1]s", Webrequest)

	taken := takenNames(l)
	for i := 0; i < len(l.Columns) && v.first == nil; i++ {
		at, c := at.child("columns").item(i), &l.Columns[i]
		v.column(at, c)
		name := strings.ToLower(c.Name) // SQL ignores the case of names.
		v.require(taken[name] == "", at.child("name"), "%q is the name of %s: choose another, and give the record's key in from", c.Name, taken[name])
		taken[name] = "the earlier column " + c.Name
		v.require(c.Type != TypeRest || !slices.ContainsFunc(l.Columns[:i], func(c Column) bool { return c.Type == TypeRest }),
			at.child("type"), "cannot be rest in two columns")
	}
}

// takenNames returns the names that a loader's own columns cannot have, each with what already uses it.
func takenNames(l *Loader) map[string]string {
	taken := map[string]string{}
	if l.Base != "" {
		for _, name := range WebrequestColumns {
			taken[name] = "a column of base: " + Webrequest
		}
	}
	partitions := slices.Clone(PartitionColumns)
	if l.Iceberg != nil {
		partitions = []string{SourceColumn, HourColumn}
	}
	for folder := range strings.SplitSeq(l.Output, "/") { // Readers make a column of any folder named NAME=VALUE.
		if name, _, found := strings.Cut(folder, "="); found {
			partitions = append(partitions, strings.ToLower(name))
		}
	}
	for _, name := range partitions {
		taken[name] = "a partition column"
	}
	return taken
}

func (v *validator) column(at key, c *Column) {
	v.require(c.Name != "", at.child("name"), "is required")
	v.require(columnName.MatchString(c.Name), at.child("name"),
		"must be up to 128 of the letters A to Z, digits and _, not %.80q: give the record's key in from", c.Name)
	v.require(c.Type != "", at.child("type"), "is required")
	v.oneOf(at.child("type"), &c.Type, TypeString, TypeBigInt, TypeDouble, TypeBoolean, TypeTimestamp, TypeJSON,
		TypeUserAgent, TypeGeo, TypeISP, TypePairs, TypeRest)
	v.require(fieldPath.MatchString(c.Path()), at.child("from"), "must be a key, or keys joined by dots, not %.80q", c.From)
	v.require(c.From == "" || c.Type != TypeRest, at.child("from"), "is not for the type rest, which takes what no other column reads")
}
