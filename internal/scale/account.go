package main

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

var seed = maphash.MakeSeed()

// digest is equal for the same lines in any order.
type digest struct {
	lines int
	sum   uint64
}

func (d *digest) add(line []byte) {
	d.lines++
	d.sum += maphash.Bytes(seed, line)
}

// readFiles reads every segment: raw, in quarantine, or staged for the hour that is still open.
func (t *trial) readFiles() error {
	return filepath.WalkDir(t.root(), func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".gz") {
			return err
		}
		t.files++
		return t.readFile(name)
	})
}

func (t *trial) readFile(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	plain, err := gzip.NewReader(file)
	if err != nil {
		return fmt.Errorf("read %s: %w", name, err)
	}
	lines := bufio.NewScanner(plain)
	for lines.Scan() {
		line := wire.Quarantined{Value: lines.Bytes()}
		if !strings.HasPrefix(lines.Text(), `{"hostname"`) {
			if err := json.Unmarshal(lines.Bytes(), &line); err != nil {
				return fmt.Errorf("read %s: %w", name, err)
			}
		}
		t.found.add(line.Value)
	}
	return lines.Err()
}

// readVerdicts expects the hours with wild records to be bad, and the others good with no warning.
func (t *trial) readVerdicts() error {
	for h := first - hour.Week; h < first+hour.Hour(t.hours); h++ {
		m, err := t.catalog.Latest(h)
		if err != nil {
			return err
		}
		if m == nil {
			if h >= first {
				t.wrongVerdicts = append(t.wrongVerdicts, fmt.Sprintf("hour %s has no verdict", h))
			}
			continue
		}
		objections := slices.DeleteFunc(m.Checks, func(c event.Check) bool { return c.Status != event.Warn && c.Status != event.Fail })
		if m.Verdict() == event.Good {
			t.good++
		} else {
			t.bad++
		}
		wild := t.flood > 0 && h <= first+floodHour && h >= first+floodHour-t.reach
		if wild && m.Verdict() != event.Bad || !wild && h >= first && len(objections) > 0 {
			t.wrongVerdicts = append(t.wrongVerdicts, fmt.Sprintf("hour %d of the stream is %s: %.300v", h-first, m.Verdict(), objections))
		}
	}
	return nil
}
