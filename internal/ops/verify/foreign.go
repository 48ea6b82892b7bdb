package verify

import (
	"slices"

	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// ownFiles leaves out those whose offsets are not known: another importer's, and any whose manifest was lost.
func ownFiles(files []wire.File) []wire.File {
	return slices.DeleteFunc(files, func(f wire.File) bool { return f.Offsets.Topic == "" })
}

// compareFollowed checks the files of another importer, and requires only that no record be absent. An
// importer may write a record twice, land a late one before a revision counts it, or choose another hour for
// one without a time.
func compareFollowed(m *wire.Manifest, c *count, r *Result) {
	got, want := c.totals(m), m.Stats
	if m.Findings.Unmeasured > 0 || c.leftOut > 0 {
		r.note("the hour reached a limit of the statistics, so only its records were counted")
		got.CountUnique, want.CountUnique = got.CountActual+c.leftOut, want.CountActual+m.Findings.Unmeasured
	} else if again := (got.CountActual - got.CountUnique) - (want.CountActual - want.CountUnique); again > 0 {
		r.note("the importer wrote %s more than once", words.Count(again, "record"))
	}
	switch absent := want.CountUnique - got.CountUnique; {
	case absent > max(0, want.CountIncomplete-got.CountIncomplete):
		r.problem("the files lack %s: count_unique is %d in them, but %d in the manifest", words.Count(absent, "record"), got.CountUnique, want.CountUnique)
	case absent > 0:
		r.note("the files lack %s with no usable time, which the importer may have put in another hour", words.Count(absent, "record"))
	case absent < 0:
		r.note("the files hold %s more than this revision counted", words.Count(-absent, "record"))
	}
}
