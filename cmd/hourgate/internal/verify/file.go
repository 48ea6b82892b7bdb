package verify

import (
	"context"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"io/fs"

	"github.com/hourgate/hourgate/internal/lines"
	"github.com/hourgate/hourgate/internal/wire"
)

// meter sums the stored bytes, and keeps storage's errors apart from the decoder's: only the latter
// say anything about the file.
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

// read visits a file's lines, and says how it differs from its entry in the manifest, if it does.
func (v *verifier) read(ctx context.Context, f wire.File, visit func(line []byte)) (records int64, differs string, err error) {
	stored, err := v.Store.Open(f.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, "is missing", nil
	} else if err != nil {
		return 0, "", err
	}
	defer stored.Close()
	m := &meter{ctx: ctx, from: stored, checksum: crc32.New(crc32.MakeTable(crc32.Castagnoli))}
	records, decodeErr := eachLine(m, visit)
	if decodeErr != nil && m.err == nil {
		_, _ = io.Copy(io.Discard, m) // The meter keeps the error.
	}
	switch checksum := fmt.Sprintf("crc32c:%08x", m.checksum.Sum32()); {
	case m.err != nil:
		return 0, "", fmt.Errorf("read %s: %w", v.Store.URL(f.Name), m.err)
	case m.bytes != f.Bytes:
		differs = fmt.Sprintf("has %d bytes, but the manifest says %d", m.bytes, f.Bytes)
	case checksum != f.Checksum:
		differs = fmt.Sprintf("has checksum %s, but the manifest says %s", checksum, f.Checksum)
	case decodeErr != nil:
		differs = fmt.Sprintf("cannot be decoded: %v", decodeErr)
	case records != f.Records:
		differs = fmt.Sprintf("has %d records, but the manifest says %d", records, f.Records)
	}
	return records, differs, nil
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
