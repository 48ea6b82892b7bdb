package refine

import (
	"github.com/hourgate/hourgate/internal/storage/table"
	"github.com/hourgate/hourgate/sinks/internal/refine/wikimedia"
)

// cell is a column of the row being written. Its methods write NULL for a value that is missing.
type cell struct {
	w      *table.Writer
	column int
}

func (c cell) null() { c.w.Null(c.column) }

func (c cell) text(text []byte) {
	if text == nil {
		c.null()
	} else {
		c.w.String(c.column, text)
	}
}

func (c cell) flag(f wikimedia.Flag) {
	if f == wikimedia.Undecided {
		c.null()
	} else {
		c.w.Boolean(c.column, f == wikimedia.Yes)
	}
}

// entries takes none as missing: no rule gives an empty map.
func (c cell) entries(entries []table.Entry) {
	if len(entries) == 0 {
		c.null()
	} else {
		c.w.Map(c.column, entries)
	}
}

func (c cell) shared(m table.SharedMap) { c.w.SharedMap(c.column, m) }

func (c cell) integer(n int32, known bool) {
	if known {
		c.w.Int(c.column, n)
	} else {
		c.null()
	}
}

func (c cell) bigInt(n int64, known bool) {
	if known {
		c.w.BigInt(c.column, n)
	} else {
		c.null()
	}
}
