// Package recount reads landed files back, and counts their records as the consumer did.
package recount

import (
	"context"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"io/fs"

	"github.com/hourgate/hourgate/internal/record/lines"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// meter counts and checksums the bytes that pass through it. It also remembers an error from storage, so that
// a failed read is not mistaken for a damaged file.
type meter struct {
	ctx      context.Context
	from     io.Reader
	checksum hash.Hash32
	bytes    int64
	err      error
}

func (m *meter) Read(p []byte) (int, error) {
	if m.ctx.Err() != nil {
		m.err = context.Cause(m.ctx)
		return 0, m.err
	}
	n, err := m.from.Read(p)
	m.checksum.Write(p[:n])
	m.bytes += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		m.err = err
	}
	return n, err
}

// Reading is what a file held.
type Reading struct {
	Records  int64
	Checksum string
	// Differs says how the file differs from its entry in a manifest, if it does.
	Differs string
}

// Read visits a file's lines, and compares the file with its manifest entry. If the entry has no checksum,
// only the size is compared. Damage is reported in Differs. An error means that storage failed, or, if it is
// lines.ErrFormat, that another importer's file is in a format that hourgate cannot read.
func Read(ctx context.Context, s store.Store, f wire.File, visit func(line []byte)) (r Reading, err error) {
	stored, err := s.Open(f.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return Reading{Differs: "is missing"}, nil
	} else if err != nil {
		return r, err
	}
	defer stored.Close()
	m := &meter{ctx: ctx, from: stored, checksum: crc32.New(crc32.MakeTable(crc32.Castagnoli))}
	var decodeErr error
	if f.Foreign {
		decodeErr = lines.EachForeign(f.Name, m, func(line []byte) error {
			r.Records++
			visit(line)
			return nil
		})
	} else {
		r.Records, decodeErr = eachLine(m, visit)
	}
	if m.err == nil {
		_, _ = io.Copy(io.Discard, m) // The meter keeps the error.
	}
	r.Checksum = fmt.Sprintf("crc32c:%08x", m.checksum.Sum32())
	switch known := f.Checksum != ""; {
	case m.err != nil:
		return Reading{}, fmt.Errorf("read %s: %w", s.URL(f.Name), m.err)
	case m.bytes != f.Bytes:
		r.Differs = fmt.Sprintf("has %d bytes, but the manifest says %d", m.bytes, f.Bytes)
	case known && r.Checksum != f.Checksum:
		r.Differs = fmt.Sprintf("has checksum %s, but the manifest says %s", r.Checksum, f.Checksum)
	case f.Foreign && errors.Is(decodeErr, lines.ErrFormat):
		return r, decodeErr
	case decodeErr != nil:
		r.Differs = fmt.Sprintf("cannot be decoded: %v", decodeErr)
	case known && r.Records != f.Records:
		r.Differs = fmt.Sprintf("has %d records, but the manifest says %d", r.Records, f.Records)
	}
	return r, nil
}

func eachLine(r io.Reader, visit func([]byte)) (n int64, err error) {
	text, err := lines.Open(r)
	if err != nil {
		return 0, err
	}
	defer text.Close()
	for ; ; n++ {
		line, err := text.Next()
		if errors.Is(err, io.EOF) {
			return n, nil
		} else if err != nil {
			return n, err
		}
		visit(line)
	}
}
