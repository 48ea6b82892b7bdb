package feed

import (
	"bufio"
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/hourgate/hourgate/internal/record/traffic"
)

// WriteFile writes one record a line, compressed as the name's ending says.
func WriteFile(ctx context.Context, name string, records iter.Seq[traffic.Record]) (err error) {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o640)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	var compressor io.WriteCloser
	switch filepath.Ext(name) {
	case ".gz":
		compressor, err = gzip.NewWriterLevel(file, gzip.BestSpeed)
	case ".zst":
		compressor, err = zstd.NewWriter(file)
	default:
		return Write(ctx, file, records)
	}
	if err != nil {
		return err
	}
	if err := Write(ctx, compressor, records); err != nil {
		return err
	}
	return compressor.Close()
}

// Write writes one record a line.
func Write(ctx context.Context, w io.Writer, records iter.Seq[traffic.Record]) error {
	buffered := bufio.NewWriterSize(w, 256<<10)
	for record := range records {
		_, _ = buffered.Write(record.Value) // The next call returns the same error.
		if err := errors.Join(buffered.WriteByte('\n'), ctx.Err()); err != nil {
			return err
		}
	}
	return buffered.Flush()
}
