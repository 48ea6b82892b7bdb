package camus

import (
	"bytes"
	"errors"
	"fmt"
)

const (
	magic      = "SEQ"
	version    = 6
	keyClass   = "com.linkedin.camus.etl.kafka.common.EtlKey"
	valueClass = "org.apache.hadoop.io.NullWritable"
	markerSize = 16
	syncEscape = -1 // In place of a record's length: the marker follows.

	// Camus's values are empty, and an empty value takes 20 bytes in gzip. The limit is below the size of any
	// record, so that a corrupt length cannot make the next record pass for a value.
	maxValueBytes = 40
)

// sequenceFile is a Hadoop SequenceFile of EtlKeys, being read.
type sequenceFile struct {
	cursor
	compressed, inBlocks bool
	codec                string
	marker               []byte
	keys                 []Key
}

// decodeFile returns a file's keys. The format has neither a trailer nor a checksum of its own, so
// two faults cannot be seen: a cut exactly between records, and one valid value in place of another.
func decodeFile(data []byte) ([]Key, error) {
	f := sequenceFile{cursor: cursor{rest: data}}
	if err := f.readHeader(); err != nil {
		return nil, fmt.Errorf("header: %w", err)
	}
	if f.inBlocks {
		f.readBlocks()
	} else {
		f.readRecords()
	}
	if f.err != nil {
		return nil, fmt.Errorf("after %d keys: %w", len(f.keys), f.err)
	}
	return f.keys, nil
}

func (f *sequenceFile) readHeader() error {
	if !f.more() {
		return errors.New("the file is empty")
	}
	if string(f.take(int64(len(magic)))) != magic {
		f.failf("not a Hadoop SequenceFile")
	}
	if v := f.unsigned(1); v != version {
		f.failf("SequenceFile version %d is unknown; only %d is supported", v, version)
	}
	for _, want := range []string{keyClass, valueClass} {
		if class := f.counted(); string(class) != want {
			f.failf("it holds %.100q where Camus's offsets have %s", class, want)
		}
	}
	f.compressed, f.inBlocks = f.bool(), f.bool()
	if f.compressed {
		f.codec = string(f.counted())
	} else if f.inBlocks {
		f.failf("corrupt: in compressed blocks, yet not compressed")
	}
	pairs := f.int32()
	if pairs < 0 {
		f.failf("corrupt: %d entries of metadata", pairs)
	}
	for ; pairs > 0 && f.err == nil; pairs-- {
		f.counted()
		f.counted()
	}
	f.marker = f.take(markerSize)
	return f.err
}

// readRecords needs no codec, because only values are compressed.
func (f *sequenceFile) readRecords() {
	for f.more() {
		size := int64(f.int32())
		if size == syncEscape {
			f.readMarker()
			continue
		}
		keySize := int64(f.int32())
		valueSize := size - keySize
		if valueSize < 0 || valueSize > maxValueBytes || valueSize > 0 && !f.compressed {
			f.failf("corrupt: a record of %d bytes with a key of %d", size, keySize)
		}
		key := f.take(keySize)
		f.take(valueSize)
		f.add(key)
	}
}

func (f *sequenceFile) readBlocks() {
	decompress, known := codecs[f.codec]
	if !known {
		f.failf("its blocks are compressed with %.100q, which is not supported", f.codec)
	}
	room := int64(maxFileBytes)
	section := func() cursor {
		data, err := decompress(f.counted(), room)
		if err != nil {
			f.failf("decompress a block with %s: %w", f.codec, err)
		}
		room -= int64(len(data))
		return cursor{rest: data}
	}
	for f.more() {
		if f.int32() != syncEscape {
			f.failf("corrupt: a block does not begin with a sync marker")
		}
		f.readMarker()
		count := f.count()
		sizes, keys := section(), section()
		f.counted() // The sizes of the values,
		f.counted() // and the values, which are empty.
		for ; count > 0 && f.err == nil; count-- {
			key := keys.take(sizes.count())
			if sizes.err != nil || keys.err != nil {
				f.failf("corrupt: a block has fewer keys than it declares")
			}
			f.add(key)
		}
		if sizes.more() || keys.more() {
			f.failf("corrupt: a block has more keys than it declares")
		}
	}
}

func (f *sequenceFile) readMarker() {
	if !bytes.Equal(f.take(markerSize), f.marker) {
		f.failf("corrupt: a sync marker differs from the header's")
	}
}

func (f *sequenceFile) add(data []byte) {
	key, err := decodeKey(data)
	if err != nil {
		f.failf("key: %w", err)
	} else if len(f.keys) == maxRunKeys {
		f.failf("the limit is %d keys", maxRunKeys)
	}
	if f.err == nil {
		f.keys = append(f.keys, key)
	}
}
