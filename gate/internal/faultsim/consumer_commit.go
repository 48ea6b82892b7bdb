package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"path"
	"strconv"
	"sync"

	"github.com/hourgate/hourgate/internal/record/tally"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	// The fastest level that compresses at all: a full encoder takes longer to reset than a segment to write.
	compressors = sync.Pool{New: func() any { w, _ := gzip.NewWriterLevel(nil, gzip.HuffmanOnly); return w }}
)

func compress(lines []byte) []byte {
	var out bytes.Buffer
	w := compressors.Get().(*gzip.Writer)
	defer compressors.Put(w)
	w.Reset(&out)
	_, _ = w.Write(lines) // A Buffer takes everything.
	_ = w.Close()
	return out.Bytes()
}

func quarantineLine(p wire.Partition, offset int64, reason error, value []byte) []byte {
	line, err := json.Marshal(wire.Quarantined{Partition: p, Offset: offset, Reason: reason.Error(), Value: value})
	if err != nil {
		panic(err)
	}
	return line
}

// commit writes the files, and then the commit and the group's offset in one transaction.
func (w *worker) commit() error {
	if w.next == w.committed.Offset {
		return nil
	}
	c, segments := w.tally.Commit(w.now), w.open
	c.To, w.open, w.size = w.committed, nil, 0
	c.To.Offset = w.next
	for slot, s := range segments {
		w.files++
		name := layout.SegmentName{Topic: w.partition.Topic, Partition: w.partition.Number, Epoch: c.To.Epoch, From: w.committed.Offset}
		data, file := compress(s.lines), &c.Segments[slot].File
		s.hour, s.path, s.size = c.Segments[slot].Hour, path.Join(w.names.Staging(), name.With(strconv.Itoa(w.files), "gz")), int64(len(data))
		file.Name, file.Bytes, file.Checksum = s.path, s.size, fmt.Sprintf("crc32c:%08x", crc32.Checksum(data, castagnoli))
		at := &file.Offsets
		at.Partition, at.Epoch, at.From, at.To, at.CommitRecords = w.partition.Partition, c.To.Epoch, w.committed.Offset, w.next, w.next-w.committed.Offset
		w.oracle.written(s)
		if err := store.WriteFile(w.storage(), s.path, data); err != nil {
			return err
		}
	}
	return w.send(&wire.Message{Commit: c}, segments)
}

// jump commits what has been read, records a break in the offsets, and goes on after it.
func (w *worker) jump(to wire.Position, why string) error {
	if err := w.commit(); err != nil {
		return err
	}
	c := w.tally.Commit(w.now)
	c.To, c.Break = to, why
	w.log("%s reports a break: %s", w.name, why)
	w.tally, w.next = tally.New(w.process.source, c.Time, false), to.Offset
	return w.send(&wire.Message{Commit: c, Notice: why}, nil)
}

func (w *worker) send(m *wire.Message, segments []*segment) error {
	c := m.Commit
	c.Partition, c.From = w.partition.Partition, w.committed
	return w.call("commit", w.partition.Label(), func() error {
		if w.claim != w.partition.owner {
			return errFenced
		}
		w.committed, w.partition.mark = c.To, &wire.OffsetMetadata{Position: c.To, Time: c.Time}
		w.oracle.committed(c, segments, w.kafka.send(m))
		return nil
	})
}
