package refine

import (
	"bytes"
	"math"
	"strconv"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/record/scan"
	"github.com/hourgate/hourgate/internal/storage/table"
	"github.com/hourgate/hourgate/sinks/internal/refine/weblog"
)

// conversion turns a member of a record into a column's value. The member is in the column's own slot.
type conversion struct {
	stored table.Type
	// convert is given a member that is not null. It writes nothing if the member does not fit.
	convert func(*derived, cell) (fits bool)
	// fallback, if set, is written in place of NULL.
	fallback func(*derived, cell)
}

// conversions are by the types of the configuration.
var conversions = map[string]conversion{
	config.TypeString:    {stored: table.String, convert: toString},
	config.TypeBigInt:    {stored: table.BigInt, convert: toBigInt},
	config.TypeDouble:    {stored: table.Double, convert: toDouble},
	config.TypeBoolean:   {stored: table.Boolean, convert: toBoolean},
	config.TypeTimestamp: {stored: table.Timestamp, convert: toTimestamp},
	config.TypeJSON:      {stored: table.String, convert: toJSON},
	config.TypePairs:     {stored: table.StringMap, convert: toPairs},
	config.TypeUserAgent: {stored: table.StringMap, convert: toUserAgent, fallback: func(d *derived, c cell) { toUserAgent(d, c) }},
	config.TypeGeo:       lookUpIn(func(r *rules) *weblog.Database { return r.cities }),
	config.TypeISP:       lookUpIn(func(r *rules) *weblog.Database { return r.providers }),
}

func toString(d *derived, c cell) bool {
	c.w.String(c.column, d.row.text(c.column))
	return true
}

func toJSON(d *derived, c cell) bool {
	c.w.String(c.column, d.row.values[c.column].Raw)
	return true
}

func toBigInt(d *derived, c cell) bool {
	n, fits := d.row.values[c.column].Int64()
	if fits {
		c.w.BigInt(c.column, n)
	}
	return fits
}

// toDouble refuses NaN and the infinities, one of which would spoil every sum over the hour. It also refuses Go's
// own spellings, 1_000 and 0x10.
func toDouble(d *derived, c cell) bool {
	x, err := strconv.ParseFloat(string(d.row.text(c.column)), 64)
	fits := err == nil && !math.IsNaN(x) && !math.IsInf(x, 0) && !bytes.ContainsAny(d.row.text(c.column), "_xX")
	if fits {
		c.w.Double(c.column, x)
	}
	return fits
}

func toBoolean(d *derived, c cell) bool {
	text := d.row.text(c.column)
	is := string(text) == "1" || bytes.EqualFold(text, []byte("true"))
	fits := is || string(text) == "0" || bytes.EqualFold(text, []byte("false"))
	if fits {
		c.w.Boolean(c.column, is)
	}
	return fits
}

func toTimestamp(d *derived, c cell) bool {
	m, fits := d.row.moment(c.column)
	if fits {
		c.w.Timestamp(c.column, m.UnixMicro())
	}
	return fits
}

func toWholeSeconds(d *derived, c cell) bool {
	m, fits := d.row.moment(c.column)
	if fits {
		c.w.Timestamp(c.column, scan.Moment{Second: m.Second}.UnixMicro())
	}
	return fits
}

func toPairs(d *derived, c cell) bool {
	fits := d.row.values[c.column].Kind == scan.String && d.pairs.Split(d.input(c.column)) && len(d.pairs) > 0
	if fits {
		d.pairs.KeepLast()
		c.entries(d.pairs)
	}
	return fits
}

func toUserAgent(d *derived, c cell) bool {
	c.shared(d.agents.Get(d.input(c.column)).entries)
	return true
}

func lookUpIn(database func(*rules) *weblog.Database) conversion {
	return conversion{
		stored: table.StringMap,
		convert: func(d *derived, c cell) bool {
			address := weblog.Address(d.row.text(c.column))
			if address.IsValid() {
				c.shared(d.lookUp(database(d.rules), address, d.networks.Find(address)))
			}
			return address.IsValid()
		},
		fallback: func(d *derived, c cell) { c.shared(database(d.rules).Defaults()) },
	}
}
