package refine

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/hourgate/hourgate/internal/wire"
)

// An hour can be refined in shares, each a Job whose manifest has some of the files. No share can see
// another's rows, so whoever runs them compares their Fingerprints, and tells each which rows to drop.

// Shares divides files into runs of at most so many records, or of one file. There is always a share.
func Shares(files []wire.File, records int64) [][]wire.File {
	var shares [][]wire.File
	var first int
	var taken int64
	for i, f := range files {
		size := f.Records
		if f.Foreign {
			size = f.Bytes / foreignRecordBytes
		}
		if i > first && taken+size > records {
			shares, first, taken = append(shares, files[first:i]), i, 0
		}
		taken += size
	}
	return append(shares, files[first:])
}

// MayHoldDuplicates is false if the job of the whole hour rules them out.
func MayHoldDuplicates(job Job) bool { return newShare(job).mayHoldDuplicates() }

// newShare has one worker, since a cluster gives a task one core.
func newShare(job Job) *run {
	r := &run{Job: job, limits: defaultLimits()}
	r.workers = 1
	for _, f := range job.Manifest.Files {
		r.records += f.Records
	}
	return r
}

// Fingerprints writes for each row with a number or an id 16 bytes that equal rows share, and then
// 8 of its place in the share.
func Fingerprints(ctx context.Context, share Job, to io.Writer) error {
	r, out := newShare(share), bufio.NewWriter(to)
	var entry [entryBytes]byte
	err := r.eachFile(ctx, func(ctx context.Context, _, file int) error {
		return r.eachRow(ctx, file, func(row *row) error {
			if !row.isIdentified() {
				return nil
			}
			f := row.fingerprint()
			binary.LittleEndian.PutUint64(entry[0:], f.Hi)
			binary.LittleEndian.PutUint64(entry[8:], f.Lo)
			binary.LittleEndian.PutUint64(entry[16:], row.place())
			_, err := out.Write(entry[:])
			return err
		})
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

// RunShare is Run for a share. It drops the rows whose places, as Fingerprints wrote them, are in repeats.
func RunShare(ctx context.Context, share Job, repeats io.Reader) (Result, error) {
	dropped, in := roaring64.New(), bufio.NewReader(repeats)
	var place [8]byte
	for {
		if _, err := io.ReadFull(in, place[:]); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return Result{}, fmt.Errorf("read the places of the duplicates: %w", err)
		}
		dropped.Add(binary.LittleEndian.Uint64(place[:]))
	}
	return newShare(share).write(ctx, atPlaces(dropped))
}

// FileProperties name local files, which a share that runs elsewhere needs too.
var FileProperties = []string{cityProperty, ispProperty, agentRulesProperty}
