package camus

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// A codec decompresses one section of a block, and fails if that gives more than room bytes.
type codec func(data []byte, room int64) ([]byte, error)

const codecPackage = "org.apache.hadoop.io.compress."

// BZip2Codec is left out: on repetitive data Hadoop writes randomized blocks, which Go cannot read.
var codecs = map[string]codec{
	codecPackage + "DefaultCodec":   streamed(zlib.NewReader),
	codecPackage + "DeflateCodec":   streamed(zlib.NewReader),
	codecPackage + "GzipCodec":      streamed(gzip.NewReader),
	codecPackage + "ZStandardCodec": streamed(newZstdReader),
	codecPackage + "SnappyCodec":    chunked(uncompressSnappy),
	codecPackage + "Lz4Codec":       chunked(lz4.UncompressBlock),
}

var errTooLarge = fmt.Errorf("the file expands beyond the limit of %d MiB", maxFileBytes>>20)

func streamed[R io.Reader](open func(io.Reader) (R, error)) codec {
	return func(data []byte, room int64) ([]byte, error) {
		r, err := open(bytes.NewReader(data))
		if err != nil {
			return nil, err
		}
		plain, err := io.ReadAll(io.LimitReader(r, room+1))
		if int64(len(plain)) > room {
			return nil, errTooLarge
		}
		return plain, err
	}
}

// With a concurrency of 1 the decoder starts no goroutine, and so needs no closing.
func newZstdReader(r io.Reader) (*zstd.Decoder, error) {
	return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxFileBytes))
}

// maxExpansion is the most that a byte of LZ4 can stand for. A byte of snappy stands for less.
const maxExpansion = 255

// chunked reads Hadoop's own framing: a plain size, then compressed chunks, each after its size,
// until they add up to it; and so on to the end.
func chunked(uncompress func(chunk, into []byte) (int, error)) codec {
	return func(data []byte, room int64) ([]byte, error) {
		c := cursor{rest: data}
		var plain []byte
		for c.more() {
			filled, size := len(plain), int64(c.unsigned(4))
			if size > room-int64(filled) {
				return nil, errTooLarge
			}
			if size > maxExpansion*int64(len(c.rest)) {
				return nil, fmt.Errorf("corrupt: %d bytes cannot expand to %d", len(c.rest), size)
			}
			plain = append(plain, make([]byte, size)...)
			for filled < len(plain) {
				chunk := c.take(int64(c.int32()))
				if c.err != nil {
					return nil, c.err
				}
				n, err := uncompress(chunk, plain[filled:])
				if err != nil {
					return nil, err
				}
				filled += n
			}
		}
		return plain, c.err
	}
}

func uncompressSnappy(chunk, into []byte) (int, error) {
	// Decode would allocate whatever size the chunk claims.
	if size, err := snappy.DecodedLen(chunk); err != nil || size > len(into) {
		return 0, snappy.ErrCorrupt
	}
	plain, err := snappy.Decode(into, chunk)
	return len(plain), err
}
