package hive

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/jobconf"
	"github.com/hourgate/hourgate/internal/layout"
	"github.com/hourgate/hourgate/internal/table"
	"github.com/hourgate/hourgate/sinks/internal/refine"
)

// DDL returns the statements that create every kind of table, without their semicolons. Root is the
// storage root as other programs know it.
func DDL(c *config.Config, root string) ([]string, error) {
	tables, err := configured(c)
	if err != nil {
		return nil, err
	}
	var databases, statements []string
	for _, t := range tables {
		if create := "CREATE DATABASE IF NOT EXISTS `" + t.Database + "`"; t.Database != "" && !slices.Contains(databases, create) {
			databases = append(databases, create)
		}
		statements = append(statements, t.create(strings.TrimSuffix(root, "/")+"/"+t.folder(c)))
	}
	return append(databases, statements...), nil
}

// configured returns the tables that the hive loaders register. A kind that none registers is named as
// the first of them would name it.
func configured(c *config.Config) (tables []Table, err error) {
	var spare []Table
	for _, source := range c.Sources {
		for _, l := range c.LoadersOf(source.Name) {
			if l.Type != config.Hive {
				continue
			}
			chosen, all, err := tablesOf(c, &l, source.Name)
			if err != nil {
				return nil, fmt.Errorf("loader %s: %w", l.Name, err)
			}
			for _, t := range chosen {
				if !slices.Contains(tables, t) {
					tables = append(tables, t)
				}
			}
			spare = append(spare, all...)
		}
	}
	usual, err := Tables(Defaults(true))
	for _, t := range append(spare, usual...) {
		if !slices.ContainsFunc(tables, func(other Table) bool { return other.Kind == t.Kind }) {
			tables = append(tables, t)
		}
	}
	return tables, err
}

// tablesOf lays the properties as a launcher does, short of configure, which needs an hour.
func tablesOf(c *config.Config, l *config.Loader, source string) (chosen, all []Table, err error) {
	properties := Defaults(slices.ContainsFunc(l.After, func(name string) bool { return c.Loader(name).Type == config.Refine }))
	for _, name := range l.ConfigFiles {
		more, err := jobconf.Read(name)
		if err != nil {
			return nil, nil, fmt.Errorf("config_files: %w", err)
		}
		maps.Copy(properties, more)
	}
	maps.Copy(properties, l.Properties)
	for name, value := range properties {
		properties[name] = layout.Variables{"source": source}.Expand(value)
	}
	if chosen, err = Tables(properties); err != nil {
		return nil, nil, err
	}
	properties["tables"] = Defaults(true)["tables"]
	all, err = Tables(properties)
	return chosen, all, err
}

// folder holds all of the table's hours. Each partition is registered with a location of its own.
func (t Table) folder(c *config.Config) string {
	var patterns []string
	switch t.Kind {
	case Hosts:
		return "stats/" + layout.HostTable
	case Hourly:
		return "stats/" + layout.HourlyTable
	case Raw:
		for _, s := range c.Sources {
			patterns = append(patterns, s.Path)
		}
	case Refined:
		for _, l := range c.Loaders {
			if l.Type == config.Refine {
				patterns = append(patterns, l.OutputPath())
			}
		}
	}
	if len(patterns) == 0 {
		return layout.RefinedTable
	}
	common := strings.Split(patterns[0], "/")
	for _, pattern := range patterns {
		parts, n := strings.Split(pattern, "/"), 0
		for n < min(len(common), len(parts)) && parts[n] == common[n] && !strings.Contains(parts[n], "${") {
			n++
		}
		common = common[:n]
	}
	return strings.Join(common, "/")
}

// rawFormat gives each line whole. No JSON SerDe comes with both Hive and Spark.
const rawFormat = `ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'
WITH SERDEPROPERTIES ('serialization.last.column.takes.rest'='true')
STORED AS TEXTFILE`

func (t Table) create(folder string) string {
	fields, format := refine.Schema(), "STORED AS PARQUET"
	switch t.Kind {
	case Raw:
		fields, format = []table.Field{{Name: "record", Type: table.String}}, rawFormat
	case Hosts:
		fields = fieldsOf(table.HostColumns)
	case Hourly:
		fields = fieldsOf(table.HourlyColumns)
	}
	columns := make([]string, len(fields))
	for i, f := range fields {
		columns[i] = "  `" + f.Name + "` " + f.SQLType()
	}
	const partitions = "`webrequest_source` STRING, `year` INT, `month` INT, `day` INT, `hour` INT"
	return fmt.Sprintf("CREATE EXTERNAL TABLE IF NOT EXISTS %s (\n%s\n)\nPARTITIONED BY (%s)\n%s\nLOCATION %s",
		t.quoted(), strings.Join(columns, ",\n"), partitions, format, location(folder))
}

func fieldsOf[R any](columns []table.Column[R]) (fields []table.Field) {
	for _, c := range columns {
		fields = append(fields, table.Field{Name: c.Name, Type: c.Type})
	}
	return fields
}
