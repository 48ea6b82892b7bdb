package hive

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hadoop/jobconf"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/table"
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
		fields, err := t.fields(c)
		if err != nil {
			return nil, err
		}
		statements = append(statements, t.create(fields, strings.TrimSuffix(root, "/")+"/"+t.folder(c)))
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
	usual, err := Tables(Defaults(config.Webrequest))
	if err != nil {
		return nil, err
	}
	spare = append(spare, writtenBy(config.Webrequest, usual)...)
	refined := refinedTables(c)
	for _, name := range refined {
		spare = append(spare, Table{Kind: Refined, Database: spare[0].Database, Name: name, writers: name})
	}
	for _, t := range spare {
		written := t.Kind != Refined || len(refined) == 0 || slices.Contains(refined, t.writers)
		if written && !slices.ContainsFunc(tables, func(other Table) bool { return other.Kind == t.Kind && other.writers == t.writers }) {
			tables = append(tables, t)
		}
	}
	return tables, checkNames(tables)
}

// checkNames refuses a table of the user's own columns that has another table's name. Its CREATE TABLE
// IF NOT EXISTS would do nothing, and say nothing.
func checkNames(tables []Table) error {
	for _, t := range tables {
		own := t.Kind == Refined && t.writers != config.Webrequest
		if own && slices.ContainsFunc(tables, func(other Table) bool { return other != t && strings.EqualFold(other.quoted(), t.quoted()) }) {
			return fmt.Errorf("two tables would be named %s: rename the refine loader, or set table.refined in the hive loader that comes after it", t.Name)
		}
	}
	return nil
}

func writtenBy(writers string, tables []Table) []Table {
	for i := range tables {
		if tables[i].Kind == Refined {
			tables[i].writers = writers
		}
	}
	return tables
}

// tablesOf lays the properties as a launcher does, short of configure, which needs an hour.
func tablesOf(c *config.Config, l *config.Loader, source string) (chosen, all []Table, err error) {
	var refined string
	if first := c.RefineBefore(l); first != nil {
		refined = first.TableName()
	}
	properties := Defaults(refined)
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
	properties["tables"] = Defaults(config.Webrequest)["tables"]
	all, err = Tables(properties)
	refined = cmp.Or(refined, config.Webrequest)
	return writtenBy(refined, chosen), writtenBy(refined, all), err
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
		for _, l := range t.loaders(c) {
			patterns = append(patterns, l.OutputPath())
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

func (t Table) fields(c *config.Config) ([]table.Field, error) {
	switch t.Kind {
	case Raw:
		return []table.Field{{Name: "record", Type: table.String}}, nil
	case Hosts:
		return fieldsOf(table.HostColumns), nil
	case Hourly:
		return fieldsOf(table.HourlyColumns), nil
	default:
		return refinedFields(t.loaders(c))
	}
}

func (t Table) create(fields []table.Field, folder string) string {
	format := "STORED AS PARQUET"
	if t.Kind == Raw {
		format = rawFormat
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
