package main

import (
	"bufio"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/errgroup"
)

var seed = maphash.MakeSeed()

// digest is equal for the same lines in any order.
type digest struct {
	lines, bytes int64
	sum          uint64
}

func (d *digest) add(line []byte) { d.merge(digest{1, int64(len(line)), maphash.Bytes(seed, line)}) }

func (d *digest) merge(other digest) {
	d.lines += other.lines
	d.bytes += other.bytes
	d.sum += other.sum
}

// findFiles lists the files under root that have one of the extensions, and adds up their sizes.
func findFiles(root string, extensions ...string) (names []string, size int64, err error) {
	err = filepath.Walk(root, func(name string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() && slices.Contains(extensions, filepath.Ext(name)) {
			names, size = append(names, name), size+info.Size()
		}
		return err
	})
	return names, size, err
}

// digestFiles reads compressed files on every core, and gives each line to add.
func digestFiles(names []string, add func(*digest, []byte)) (all digest, err error) {
	var group errgroup.Group
	var mutex sync.Mutex
	group.SetLimit(runtime.NumCPU())
	for _, name := range names {
		group.Go(func() error {
			var d digest
			if err := eachLine(name, func(line []byte) { add(&d, line) }); err != nil {
				return fmt.Errorf("read %s: %w", name, err)
			}
			mutex.Lock()
			defer mutex.Unlock()
			all.merge(d)
			return nil
		})
	}
	err = group.Wait()
	return all, err
}

// verify fails unless the compressed files under root hold exactly what was sent. It returns their size.
func verify(root string, sent digest) (int64, error) {
	names, size, err := findFiles(root, ".gz", ".zst")
	if err != nil {
		return 0, err
	}
	found, err := digestFiles(names, (*digest).add)
	if err == nil && found != sent {
		err = fmt.Errorf("the topic holds %+v, but the files %+v", sent, found)
	}
	return size, err
}

func eachLine(name string, visit func([]byte)) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	plain, err := decompress(bufio.NewReaderSize(file, 256<<10), filepath.Ext(name))
	if err != nil {
		return err
	}
	defer plain.Close()
	lines := bufio.NewScanner(plain)
	lines.Buffer(make([]byte, 256<<10), mebibyte)
	for lines.Scan() {
		visit(lines.Bytes())
	}
	return lines.Err()
}

func decompress(r io.Reader, extension string) (io.ReadCloser, error) {
	if extension == ".gz" {
		return gzip.NewReader(r)
	}
	decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}
