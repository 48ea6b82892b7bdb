// Package hive names the tables of a Hive metastore, and writes their SQL as both Hive and Spark read it.
package hive

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/layout"
)

// Kind is what a table holds.
type Kind string

// These are also the words of the property `tables`.
const (
	Raw     Kind = "raw"
	Hosts   Kind = "stats"
	Hourly  Kind = "stats_hourly"
	Refined Kind = "refined"
)

var kinds = []Kind{Raw, Hosts, Hourly, Refined}

const theKinds = "raw, stats, stats_hourly or refined"

// Table is one table of a metastore.
type Table struct {
	Kind Kind
	// Database is "" for the client's own.
	Database, Name string
	// writers is set by DDL in a refined table. It is the TableName of the refine loaders that fill it.
	writers string
}

// Defaults are the lowest layer of a hive loader's properties. Refined is the default name of the table
// of the refine loader that it comes after, or "".
func Defaults(refined string) map[string]string {
	tables := "raw,stats,stats_hourly"
	if refined != "" {
		tables += ",refined"
	}
	return map[string]string{
		"tables":    tables,
		"table.raw": "webrequest_raw", "table.refined": cmp.Or(refined, config.Webrequest),
		"table.stats": layout.HostTable, "table.stats_hourly": layout.HourlyTable,
	}
}

// identifier is the metastore's own rule, and leaves nothing to escape.
var identifier = regexp.MustCompile(`^\w{1,128}$`)

// Tables returns those that the properties choose.
func Tables(properties map[string]string) ([]Table, error) {
	for name := range properties {
		if kind, ok := strings.CutPrefix(name, "table."); ok && !slices.Contains(kinds, Kind(kind)) {
			return nil, fmt.Errorf("the property %.80q names no table: after table. comes %s", name, theKinds)
		}
	}
	var tables []Table
	for _, word := range strings.FieldsFunc(properties["tables"], func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		if !slices.Contains(kinds, Kind(word)) {
			return nil, fmt.Errorf("the property tables takes %s, not %.80q", theKinds, word)
		}
		t := Table{Kind: Kind(word), Database: strings.TrimSpace(properties["database"]), Name: strings.TrimSpace(properties["table."+word])}
		if t.Database != "" && !identifier.MatchString(t.Database) {
			return nil, badName("database", t.Database)
		}
		if database, name, qualified := strings.Cut(t.Name, "."); qualified && identifier.MatchString(database) {
			t.Database, t.Name = database, name
		}
		if !identifier.MatchString(t.Name) {
			return nil, badName("table."+word, properties["table."+word])
		}
		tables = append(tables, t)
	}
	if len(tables) == 0 {
		return nil, errors.New("the property tables is empty: it takes " + theKinds)
	}
	return tables, nil
}

func badName(property, value string) error {
	return fmt.Errorf("the property %s must be 1 to 128 letters, digits and underscores, not %.80q", property, value)
}

// AddPartition registers an hour's folder, unless the table has the hour.
func (t Table) AddPartition(source string, h hour.Hour, folder string) string {
	return fmt.Sprintf("ALTER TABLE %s ADD IF NOT EXISTS %s LOCATION %s", t.quoted(), partition(source, h), location(folder))
}

// DropPartition forgets an hour, if the table has it. An external table's files stay.
func (t Table) DropPartition(source string, h hour.Hour) string {
	return fmt.Sprintf("ALTER TABLE %s DROP IF EXISTS %s", t.quoted(), partition(source, h))
}

func partition(source string, h hour.Hour) string {
	at := h.Time()
	return fmt.Sprintf("PARTITION (`webrequest_source`=%s, `year`=%d, `month`=%d, `day`=%d, `hour`=%d)", literal(source), at.Year(), at.Month(), at.Day(), at.Hour())
}

func (t Table) quoted() string {
	if t.Database == "" {
		return "`" + t.Name + "`"
	}
	return "`" + t.Database + "`.`" + t.Name + "`"
}

// location gives a local path its scheme, or a cluster would look for it in HDFS. A bucket gets Hadoop's
// scheme for S3.
func location(folder string) string {
	if strings.HasPrefix(folder, "/") {
		folder = "file://" + folder
	} else if rest, inBucket := strings.CutPrefix(folder, "s3://"); inBucket {
		folder = "s3a://" + rest
	}
	return literal(folder)
}

// literal escapes in octal, since the clients split at ; and replace ${…} before they parse quotes.
func literal(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r < ' ' || strings.ContainsRune("'\"`\\;$", r) {
			fmt.Fprintf(&b, `\%03o`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return "'" + b.String() + "'"
}
