package infer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hourgate/hourgate/internal/config"
)

const (
	maxColumns   = 200 // Further keys end up in the rest column.
	maxNameBytes = 60
)

// reservedNames are the table's partition columns, and the last column.
var reservedNames = slices.Concat(config.PartitionColumns, []string{"rest"})

var (
	wholeWords    = []string{"status", "code", "bytes", "size", "length", "port", "pid", "count", "sequence", "seq"}
	fractionWords = []string{"time", "duration", "latency", "seconds", "ratio"}
)

type column struct{ name, from, kind string }

func (p *plan) columns() (columns []column) {
	keys := slices.Clone(p.keys)
	if len(keys) > maxColumns {
		keys = slices.DeleteFunc(keys, func(k *key) bool { return k.path != p.time.path && slices.Index(p.keys, k) >= maxColumns })
	}
	// A key that is already a valid column name keeps it, even if an earlier key would be converted to the
	// same name.
	taken := slices.Clone(reservedNames)
	keepsName := func(k *key) bool { return columnName(k.path) == k.path && !slices.Contains(reservedNames, k.path) }
	for _, k := range keys {
		if keepsName(k) {
			taken = append(taken, k.path)
		}
	}
	free := func(wanted string) string {
		name := wanted
		for n := 2; slices.Contains(taken, name); n++ {
			name = wanted + "_" + strconv.Itoa(n)
		}
		taken = append(taken, name)
		return name
	}
	for _, k := range keys {
		c := column{k.path, k.path, p.typeOf(k)}
		if !keepsName(k) {
			c.name = free(columnName(k.path))
		}
		columns = append(columns, c)
		if c.kind == config.TypeString && k.filled > 0 && endsIn(k.path, "user_agent", "useragent", "user_agent_original", "ua") {
			columns = append(columns, column{free(c.name + "_map"), k.path, config.TypeUserAgent})
		}
	}
	return append(columns, column{"rest", "rest", config.TypeRest})
}

// columnName makes a name that Hive, Spark and DuckDB all accept.
func columnName(path string) string {
	name := cmp.Or(snakeCase(path), "key")
	if name[0] <= '9' {
		name = "key_" + name
	}
	return strings.TrimRight(name[:min(len(name), maxNameBytes)], "_")
}

// typeOf chooses string when in doubt, since any value fits that.
func (p *plan) typeOf(k *key) string {
	// A time without a zone beside one that has one is probably local, and time_zone does not say where.
	if k.path == p.time.path || k.holdsTimes() && k.times == k.filled && (k.zoneless == 0 || p.zoneless) && !p.isFarNumber(k) {
		return config.TypeTimestamp
	}
	isWhole := mentions(k.path, wholeWords...) || k.path == p.sequence.path
	switch {
	case k.containers > 0:
		return config.TypeJSON
	case k.filled == 0:
		return config.TypeString
	case k.booleans == k.filled:
		return config.TypeBoolean
	case k.numbers < k.filled:
		return config.TypeString
	// Digits in quotes may be a name or a version. After a retry, nginx's upstream values are lists.
	case k.texts > 0 && (!isWhole && !mentions(k.path, fractionWords...) || mentions(k.path, "upstream")):
		return config.TypeString
	// Some producers write every number as a float. But 0.000 seconds does not make a duration whole.
	case k.whole == k.filled && (isWhole || k.digitsOnly == k.filled):
		return config.TypeBigInt
	case k.digitsOnly == k.filled: // Too large for a bigint, and a double would round it.
		return config.TypeString
	}
	return config.TypeDouble
}

// isFarNumber is true of a number that would be a time over a year from the record's. It is more likely
// a duration in nanoseconds, or a date such as 2026030114.
func (p *plan) isFarNumber(k *key) bool {
	apart := k.firstSecond - p.key(p.time.path).firstSecond
	return k.numbers > 0 && max(apart, -apart) > 366*24*3600
}
