package show

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
)

// columns aligns safe cells under a header whose titles are joined by tabs.
func columns(w io.Writer, indent, header string, rows [][]string) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, indent+header)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = Safe(cell)
		}
		fmt.Fprintln(table, indent+strings.Join(cells, "\t"))
	}
	_ = table.Flush()
}

// section sets a table apart, and leaves out an empty one.
func section(w io.Writer, header string, rows [][]string) {
	if len(rows) > 0 {
		fmt.Fprintln(w)
		columns(w, "  ", header, rows)
	}
}

func instant(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.UTC().Format(time.RFC3339)
}
