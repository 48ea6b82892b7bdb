package show

import (
	"cmp"
	"fmt"
	"io"

	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// Gaps prints a line a gap. Sequence numbers have no commas, so that they can be searched for.
func Gaps(w io.Writer, m *wire.Manifest, gaps *wire.Gaps) {
	if gaps.Total == 0 {
		Line(w, "%s %s has no gaps (revision %d).", m.Source, m.Hour, m.Revision)
		return
	}
	rows := make([][]string, len(gaps.Gaps))
	for i, g := range gaps.Gaps {
		rows[i] = []string{
			words.Host(g.Host), cmp.Or(g.Process, "-"), fmt.Sprint(g.First), fmt.Sprint(g.Last),
			words.Number(g.Count), words.Number(g.InHour), instant(g.From), instant(g.To),
		}
	}
	columns(w, "", "HOST\tPROCESS\tFIRST\tLAST\tCOUNT\tIN HOUR\tFROM\tTO", rows)
	Line(w, "%s %s misses %s in %s (revision %d).", m.Source, m.Hour,
		words.Count(m.Stats.CountMissing, "record"), words.Count(gaps.Total, "gap"), m.Revision)
	if listed := int64(len(rows)); listed < gaps.Total {
		Line(w, "The list is cut: only the largest %s are kept.", words.Number(listed))
	}
}
