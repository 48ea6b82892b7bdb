package refine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/hourgate/hourgate/internal/arith"
	"github.com/hourgate/hourgate/internal/record/lines"
	"github.com/hourgate/hourgate/internal/wire"
)

// foreignRecordBytes is about what a web request takes in gzip. It only sizes shares.
const foreignRecordBytes = 100

func hasForeignFiles(m *wire.Manifest) bool {
	return slices.ContainsFunc(m.Files, func(f wire.File) bool { return f.Foreign })
}

// eachForeignRow visits the rows of another importer's file, and counts the lines that are none. The
// manifest knows only its size.
func (r *run) eachForeignRow(ctx context.Context, f wire.File, row *row, visit func(*row) error) error {
	info, err := r.Store.Stat(f.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("it is gone since the manifest listed it")
	} else if err != nil {
		return err
	}
	if info.Size() != f.Bytes {
		return fmt.Errorf("it has %d bytes, but the manifest says %d: its importer has changed it", info.Size(), f.Bytes)
	}
	stored, err := r.Store.Open(f.Name)
	if err != nil {
		return err
	}
	defer stored.Close()
	// The limit gives every pass the same lines, should the importer append meanwhile.
	return lines.EachForeign(f.Name, io.LimitReader(stored, f.Bytes), func(line []byte) error {
		if row.line%cancelEvery == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if row.read(line) == nil {
			return visit(row)
		}
		row.malformed++
		return nil
	})
}

// CheckWhole refuses the result of a whole hour if another importer's files held far fewer records than
// Kafka did. The verdict cannot tell, since it rests on Kafka alone.
func CheckWhole(job Job, r Result) error {
	m := job.Manifest
	if m.Findings.Followed == 0 {
		return nil
	}
	s, err := readSettings(job)
	if err != nil {
		return err
	}
	// Records that were written twice must not stand in for absent ones, which only numbers can show.
	kept := r.Rows + r.Excluded
	absent := max(m.Stats.CountActual-kept-r.Duplicates, m.Stats.CountUnique-m.Stats.CountNullSequence-kept)
	if arith.Percent(absent, m.Stats.CountActual) <= s.maxAbsent {
		return nil
	}
	return fmt.Errorf("the files in %s lack %d of the %d records that Kafka had for the hour, and %s allows %g%%; check the source's path, and the importer's time field and zone",
		m.Path, absent, m.Stats.CountActual, absentProperty, s.maxAbsent)
}
