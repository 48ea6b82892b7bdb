// Package camus reads the offsets that Camus keeps in its history folder.
package camus

import (
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

const (
	runLayout    = "2006-01-02-15-04-05"
	previousFile = "offsets-previous"
	taskPrefix   = "offsets-m-"
)

// A partition takes about 150 bytes, and has at most two keys in a run.
const (
	maxFileBytes = 64 << 20 // As stored, and again after decompression.
	maxRunKeys   = 1_000_000
)

// Run is what one run of Camus recorded.
type Run struct {
	// Previous has every partition ever known, as at the start of the run.
	Previous []Key
	// Read has the last key of each partition that delivered something.
	Read []Key
}

// Runs returns the names of the run folders, oldest first. Other names are ignored.
func Runs(history store.Store) ([]string, error) {
	entries, err := history.List(".")
	if err != nil {
		return nil, fmt.Errorf("list Camus's runs in %s: %w", history.URL("."), err)
	}
	var runs []string
	for _, entry := range entries {
		// Parse alone lets a one-digit hour through, which would sort out of order.
		if start, err := time.Parse(runLayout, entry.Name()); err == nil && start.Format(runLayout) == entry.Name() && entry.IsDir() {
			runs = append(runs, entry.Name())
		}
	}
	return runs, nil
}

// ReadRun returns the keys of a run's offsets-previous and of all its offsets-m-* files.
func ReadRun(history store.Store, run string) (Run, error) {
	var r Run
	err := eachOffsetsFile(history, run, func(name string, keys []Key) {
		if name == previousFile {
			r.Previous = keys
		} else if strings.HasPrefix(name, taskPrefix) {
			r.Read = append(r.Read, keys...)
		}
	})
	if err != nil {
		return Run{}, err
	}
	return r, nil
}

// Positions returns the offsets at which Camus would resume after a run: for each partition, the
// greatest in any file whose name begins with "offsets".
func Positions(history store.Store, run string) (map[wire.Partition]int64, error) {
	positions := map[wire.Partition]int64{}
	err := eachOffsetsFile(history, run, func(_ string, keys []Key) {
		for _, key := range keys {
			p := wire.Partition{Topic: key.Topic, Number: key.Partition}
			positions[p] = max(positions[p], key.Offset)
		}
	})
	if err != nil {
		return nil, err
	}
	return positions, nil
}

func eachOffsetsFile(history store.Store, run string, use func(name string, keys []Key)) error {
	entries, err := history.List(run)
	if err != nil {
		return fmt.Errorf("list Camus's run %s: %w", history.URL(run), err)
	}
	// Without offsets-previous, idle partitions would look as if they had never been read.
	if !slices.ContainsFunc(entries, func(e fs.FileInfo) bool { return e.Name() == previousFile }) {
		return fmt.Errorf("%s is missing, though Camus writes it in every run", history.URL(path.Join(run, previousFile)))
	}
	total := 0
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), "offsets") {
			continue
		}
		name := path.Join(run, entry.Name())
		keys, err := readKeys(history, name, entry.Size())
		if err != nil {
			return fmt.Errorf("read Camus's offsets from %s: %w", history.URL(name), err)
		}
		if total += len(keys); total > maxRunKeys {
			return fmt.Errorf("%s takes its run over the limit of %d keys", history.URL(name), maxRunKeys)
		}
		use(entry.Name(), keys)
	}
	return nil
}

func readKeys(history store.Store, name string, size int64) ([]Key, error) {
	if size > maxFileBytes {
		return nil, fmt.Errorf("it has %d bytes, and the limit is %d MiB", size, maxFileBytes>>20)
	}
	file, err := history.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, size+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) != size {
		return nil, fmt.Errorf("it was listed with %d bytes but has another size, so it is still being written", size)
	}
	return decodeFile(data)
}
