package verify

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"

	"github.com/hourgate/hourgate/internal/lines"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// ownFiles leaves out another importer's, whose offsets are not known.
func ownFiles(files []wire.File) []wire.File {
	return slices.DeleteFunc(files, func(f wire.File) bool { return f.Foreign })
}

// readForeign is read for another importer's file, of which the manifest knows only the size. A file of
// another format is a lines.ErrFormat.
func (v *verifier) readForeign(ctx context.Context, f wire.File, visit func(line []byte)) (records int64, differs string, err error) {
	info, err := v.Store.Stat(f.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, "is missing", nil
	} else if err != nil {
		return 0, "", err
	}
	if info.Size() != f.Bytes {
		return 0, fmt.Sprintf("has %d bytes, but the manifest says %d", info.Size(), f.Bytes), nil
	}
	stored, err := v.Store.Open(f.Name)
	if err != nil {
		return 0, "", err
	}
	defer stored.Close()
	m := &meter{ctx: ctx, from: io.LimitReader(stored, f.Bytes), checksum: crc32.NewIEEE()}
	err = lines.EachForeign(f.Name, m, func(line []byte) error {
		records++
		visit(line)
		return nil
	})
	switch {
	case m.err != nil:
		return 0, "", fmt.Errorf("read %s: %w", v.Store.URL(f.Name), m.err)
	case err != nil && !errors.Is(err, lines.ErrFormat):
		return records, fmt.Sprintf("cannot be decoded: %v", err), nil
	}
	return records, "", err
}

// compareFollowed asks only that nothing be absent. An importer may write a record twice, land a late one
// before a revision counts it, and choose another hour for one without a time.
func compareFollowed(m *wire.Manifest, c *count, r *Result) {
	got, want := c.totals(m.Hour), m.Stats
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
