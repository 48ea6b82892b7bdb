package lines

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
)

// ErrFormat is another importer's file that is not text in a compression that Open knows.
var ErrFormat = errors.New("not JSON lines (plain, gzip or zstd)")

var (
	formatByMagic = map[string]string{"SEQ\x06": "a SequenceFile", "Obj\x01": "Avro", "PAR1": "Parquet", "ORC": "ORC"}
	// Most of Hadoop's codecs have no magic, and it tells them by name too.
	codecByExtension = map[string]string{".snappy": "Snappy", ".deflate": "deflate", ".lz4": "LZ4", ".lzo": "LZO", ".bz2": "bzip2"}
)

// EachForeign visits the lines of another importer's file, without a byte order mark and the blank ones.
func EachForeign(name string, r io.Reader, visit func(line []byte) error) error {
	text, err := Open(r)
	if err != nil {
		return err
	}
	defer text.Close()
	start, err := text.text.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("read %s: %w", text.format, err)
	}
	for magic, format := range formatByMagic {
		if bytes.HasPrefix(start, []byte(magic)) {
			return fmt.Errorf("it is %s, %w", format, ErrFormat)
		}
	}
	if codec := codecByExtension[path.Ext(name)]; codec != "" {
		return fmt.Errorf("it is compressed with %s, %w", codec, ErrFormat)
	}
	for {
		line, err := text.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) == 0 {
			continue
		}
		if err := visit(line); err != nil {
			return fmt.Errorf("at line %d: %w", text.count, err)
		}
	}
}
