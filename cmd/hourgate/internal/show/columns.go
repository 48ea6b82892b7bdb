package show

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
)

// columns prints rows in aligned columns, with each cell escaped by Safe. The header's titles are separated by
// tabs.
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

// section prints a table after a blank line, or nothing if it has no rows.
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
