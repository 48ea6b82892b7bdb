package refine

import (
	"encoding/binary"
	"math"
	"strconv"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/scan"
	"github.com/hourgate/hourgate/internal/table"
)

// row is a cursor over the records of one file.
type row struct {
	file int    // An index into the manifest's files.
	line uint64 // From 1.
	// malformed counts the lines of a foreign file that were passed over.
	malformed int64

	// values has a slot for each column, Absent for a derived one. After those come the source's own
	// fields, where they are not raw columns.
	values                        []scan.Value
	time, host, process, sequence int // Slots.

	// texts are the values unescaped, and nil for NULL. One that is not a string gives its JSON, as in Spark.
	texts [][]byte

	zone    *time.Location
	picker  *scan.Picker
	scratch []byte // Has room to unescape the record.
	key     []byte
}

func newRow(fields config.Format, file int) *row {
	var paths []string
	for _, c := range columns {
		if c.derive == nil {
			paths = append(paths, c.Name)
		} else {
			paths = append(paths, "")
		}
	}
	slot := func(path string) int {
		if i := rawIndex(path); i >= 0 {
			return i
		}
		paths = append(paths, path)
		return len(paths) - 1
	}
	r := &row{
		file: file, zone: fields.Zone(),
		time: slot(fields.Time), host: slot(fields.Host), process: slot(fields.Process), sequence: slot(fields.Sequence),
	}
	r.picker = scan.NewPicker(fields.Root, paths)
	return r
}

func (r *row) read(record []byte) (err error) {
	r.line++
	if len(record) > cap(r.scratch) {
		r.scratch = make([]byte, 2*len(record))
	}
	if r.values, err = r.picker.Pick(record); err != nil {
		return err
	}
	r.texts = r.texts[:0]
	free := r.scratch
	for _, value := range r.values {
		var text []byte
		if value.Kind != scan.Absent && value.Kind != scan.Null {
			room := min(len(value.Raw), len(free))
			text, free = value.Text(free[:0:room]), free[room:]
		}
		r.texts = append(r.texts, text)
	}
	return nil
}

func (r *row) second() (int64, bool) {
	m, ok := r.values[r.time].Time(r.zone)
	return m.Second, ok
}

func (r *row) isNull(slot int) bool { return r.texts[slot] == nil }

// text is valid until the next read.
func (r *row) text(slot int) []byte { return r.texts[slot] }

func (r *row) bigInt(slot int) (int64, bool) {
	n, err := strconv.ParseInt(string(r.text(slot)), 10, 64)
	return n, err == nil
}

// double refuses NaN and the infinities, one of which would spoil every sum over the hour.
func (r *row) double(slot int) (float64, bool) {
	x, err := strconv.ParseFloat(string(r.text(slot)), 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

// writeTo gives every column its value, and counts the odd ones.
func (r *row) writeTo(w *table.Writer, d *derived) (odd int64) {
	for i := range columns {
		switch c := &columns[i]; {
		case c.derive != nil:
			c.derive(d, cell{w, i})
		case r.isNull(i):
			w.Null(i)
		case !r.writeRaw(w, i):
			w.Null(i)
			odd++
		}
	}
	return odd
}

func (r *row) writeRaw(w *table.Writer, column int) (fits bool) {
	switch columns[column].Type {
	case table.BigInt:
		n, ok := r.bigInt(column)
		if ok {
			w.BigInt(column, n)
		}
		return ok
	case table.Double:
		x, ok := r.double(column)
		if ok {
			w.Double(column, x)
		}
		return ok
	default:
		w.String(column, r.text(column))
		return true
	}
}

// number returns the row's sequence number, and a key for its host and process that is valid until
// the next call of number or fingerprint.
func (r *row) number() (sender []byte, n uint64, ok bool) {
	r.key = appendText(r.key[:0], r.text(r.host))
	r.key = append(r.key, r.text(r.process)...)
	n, ok = r.values[r.sequence].Uint64()
	return r.key, n, ok
}

// isNumbered reports whether the row can be told from an equal request. Some producers give every bad
// request the number 0, which is no number. The row must have all its columns.
func (r *row) isNumbered() bool {
	n, ok := r.values[r.sequence].Uint64()
	return ok && (n != 0 || string(r.text(methodSlot)) != "<BADREQ>")
}

var methodSlot = rawIndex("http_method")

// A fingerprint has 128 bits: among a billion rows, the chance that any two share one is below 1e-20.
type fingerprint = xxh3.Uint128

// The tags keep values of different kinds apart in a fingerprint.
const (
	nullTag byte = iota
	numberTag
	textTag
)

// fingerprint is equal for rows that agree in the raw columns and in the source's own fields, however
// the JSON spells them. Odd values count as written, so that being made NULL merges no rows.
func (r *row) fingerprint() fingerprint {
	r.key = r.key[:0]
	for slot := range r.values {
		if r.isNull(slot) {
			r.key = append(r.key, nullTag)
		} else if bits, ok := r.numberBits(slot); ok {
			r.key = binary.LittleEndian.AppendUint64(append(r.key, numberTag), bits)
		} else {
			r.key = appendText(append(r.key, textTag), r.text(slot))
		}
	}
	return xxh3.Hash128(r.key)
}

func (r *row) numberBits(slot int) (uint64, bool) {
	switch {
	case slot >= len(columns):
		return 0, false
	case columns[slot].Type == table.BigInt:
		n, ok := r.bigInt(slot)
		return uint64(n), ok
	case columns[slot].Type == table.Double:
		x, ok := r.double(slot)
		return math.Float64bits(x), ok
	default:
		return 0, false
	}
}

func appendText(key, text []byte) []byte {
	return append(binary.AppendUvarint(key, uint64(len(text))), text...)
}
