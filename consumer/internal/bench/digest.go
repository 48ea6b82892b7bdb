package main

import (
	"bufio"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

var seed = maphash.MakeSeed()

// digest is equal for the same lines in any order.
type digest struct {
	lines, bytes int64
	sum          uint64
}

func (d *digest) add(line []byte) {
	d.lines++
	d.bytes += int64(len(line))
	d.sum += maphash.Bytes(seed, line)
}

// digestFiles reads every compressed file under root, and also returns their size.
func digestFiles(root string) (d digest, size int64, err error) {
	err = filepath.Walk(root, func(name string, info fs.FileInfo, err error) error {
		if extension := filepath.Ext(name); err != nil || extension != ".gz" && extension != ".zst" {
			return err
		}
		size += info.Size()
		if err := d.addFile(name); err != nil {
			return fmt.Errorf("read %s: %w", name, err)
		}
		return nil
	})
	return d, size, err
}

func (d *digest) addFile(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	plain, err := decompress(file)
	if err != nil {
		return err
	}
	defer plain.Close()
	lines := bufio.NewScanner(plain)
	for lines.Scan() {
		d.add(lines.Bytes())
	}
	return lines.Err()
}

func decompress(file *os.File) (io.ReadCloser, error) {
	if filepath.Ext(file.Name()) == ".gz" {
		return gzip.NewReader(file)
	}
	decoder, err := zstd.NewReader(file)
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}
