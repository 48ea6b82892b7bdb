package refine

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/hourgate/hourgate/internal/record/lines"
	"github.com/hourgate/hourgate/internal/wire"
)

// cancelEvery is how many records may pass between looks at the context.
const cancelEvery = 1024

// eachRow visits the rows of one of the manifest's files, without their columns. A row is valid only
// during its visit.
func (r *run) eachRow(ctx context.Context, file int, visit func(*row) error) error {
	return r.readInto(ctx, newRow(r.Job, nil, file), visit)
}

// readInto moves a row through its file.
func (r *run) readInto(ctx context.Context, row *row, visit func(*row) error) (err error) {
	f := r.Manifest.Files[row.file]
	if f.Foreign {
		err = r.eachForeignRow(ctx, f, row, visit)
	} else {
		err = r.eachRecord(ctx, f, func(record []byte) error {
			if err := row.read(record); err != nil {
				return err
			}
			return visit(row)
		})
	}
	if err != nil {
		return fmt.Errorf("refine %s: %w", r.Store.URL(f.Name), err)
	}
	return nil
}

// eachRecord visits the lines of a segment, and then fails unless it is the one that the manifest describes.
func (r *run) eachRecord(ctx context.Context, f wire.File, visit func(record []byte) error) error {
	stored, err := r.Store.Open(f.Name)
	if err != nil {
		return err
	}
	defer stored.Close()
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	text, err := lines.Open(io.TeeReader(stored, sum))
	if err != nil {
		return err
	}
	defer text.Close()

	var records int64
	for {
		record, err := text.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if records++; records%cancelEvery == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := visit(record); err != nil {
			return fmt.Errorf("at line %d: %w", records, err)
		}
	}
	if records != f.Records {
		return fmt.Errorf("it has %d records, but the manifest says %d", records, f.Records)
	}
	if checksum := fmt.Sprintf("crc32c:%08x", sum.Sum32()); checksum != f.Checksum {
		return fmt.Errorf("its checksum is %s, but the manifest says %s", checksum, f.Checksum)
	}
	return nil
}
