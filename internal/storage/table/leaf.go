package table

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/memory"
	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/file"
	"github.com/apache/arrow/go/v15/parquet/metadata"
	"github.com/apache/arrow/go/v15/parquet/schema"
	"github.com/klauspost/compress/s2"
	"golang.org/x/text/encoding/unicode"
)

// The sizes count bytes before compression.
const (
	pageBytes       = 128 << 10
	dictionaryBytes = 2 << 20 // Once a dictionary is this large, the rest of the row group uses plain encoding.
)

// leaf encodes one of Parquet's columns for one row group. Arrow's column writers would do that too, but
// they allocate for each string that they look up in a dictionary, and take several times the CPU
// (BenchmarkRow compares the two).
type leaf struct {
	openPage
	defined    uint8 // The definition level of a value. Each NULL or empty thing around it takes one off.
	repeated   bool
	indexing   bool // Whether strings still go to the dictionary.
	dictionary *dictionary

	column     *schema.Column
	statistics metadata.TypedStatistics // Kept for numbers only. Strings are in no order, so their range would help no reader.
	pages      []*file.DataPageV1
	compressed int // Bytes in pages.
	rows       int // In pages.
}

// openPage holds what awaits encoding. A NULL has levels and no value.
type openPage struct {
	definitions, repetitions []uint8
	indices                  []uint32
	plain                    []byte // Parquet's plain encoding, except that a boolean takes a byte.
}

func newLeaf(column *schema.Column, withDictionary bool) leaf {
	l := leaf{column: column, defined: uint8(column.MaxDefinitionLevel()), repeated: column.MaxRepetitionLevel() > 0}
	if withDictionary {
		l.dictionary, l.indexing = newDictionary(), true
	}
	if t := column.PhysicalType(); t != parquet.Types.ByteArray && t != parquet.Types.Boolean {
		l.statistics = metadata.NewStatistics(column, memory.DefaultAllocator)
	}
	return l
}

// addLevels takes the position within a map or array, and 0 for anything else.
func (l *leaf) addLevels(definition uint8, position int) {
	l.definitions = append(l.definitions, definition)
	if l.repeated {
		l.repetitions = append(l.repetitions, uint8(min(position, 1)))
	}
}

func (l *leaf) addText(text []byte, position int) (valid bool) {
	l.addLevels(l.defined, position)
	if l.indexing {
		// Only valid text is in the dictionary, so what is found needs no check.
		if index, found := l.dictionary.find(text, position); found {
			l.indices = append(l.indices, index)
			return true
		}
	}
	if valid = utf8.Valid(text); !valid {
		text = repair(text)
	}
	if l.indexing {
		l.indices = append(l.indices, l.dictionary.add(text))
	} else {
		l.plain = appendPlain(l.plain, text)
	}
	return valid
}

func repair(text []byte) []byte {
	text, _ = unicode.UTF8.NewDecoder().Bytes(text) // It replaces, and never fails.
	return text
}

func appendPlain(to, text []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(to, uint32(len(text))), text...)
}

func (l *leaf) memory() int {
	size := l.compressed + cap(l.definitions) + cap(l.repetitions) + 4*cap(l.indices) + cap(l.plain)
	if l.dictionary != nil {
		size += l.dictionary.memory()
	}
	return size
}

func (l *leaf) endBatch(c *compressor) {
	if l.indexing && len(l.dictionary.plain) >= dictionaryBytes {
		l.endPage(c)
		l.indexing = false
	} else if len(l.definitions)+4*len(l.indices)+len(l.plain) >= pageBytes {
		l.endPage(c)
	}
}

// compressor is the working memory that all leaves share.
type compressor struct{ page, snappy []byte }

func (l *leaf) endPage(c *compressor) {
	if len(l.definitions) == 0 {
		return
	}
	page := c.page[:0]
	if l.repeated {
		page = appendLevels(page, l.repetitions, 1)
		l.rows += bytes.Count(l.repetitions, []byte{0})
	} else {
		l.rows += len(l.definitions)
	}
	page = appendLevels(page, l.definitions, bits.Len8(l.defined))
	encoding := parquet.Encodings.Plain
	switch {
	case l.indexing:
		encoding = parquet.Encodings.RLEDict
		width := bits.Len(uint(max(l.dictionary.size()-1, 1)))
		page = appendRuns(append(page, byte(width)), l.indices, width)
	case l.column.PhysicalType() == parquet.Types.Boolean:
		page = appendPacked(page, l.plain, 1)
	default:
		page = append(page, l.plain...)
		l.updateStatistics()
	}
	c.page, c.snappy = page, s2.EncodeSnappy(c.snappy[:cap(c.snappy)], page)
	l.pages = append(l.pages, file.NewDataPageV1(memory.NewBufferBytes(bytes.Clone(c.snappy)),
		int32(len(l.definitions)), encoding, parquet.Encodings.RLE, parquet.Encodings.RLE, int32(len(page))))
	l.compressed += len(c.snappy)
	l.openPage = openPage{l.definitions[:0], l.repetitions[:0], l.indices[:0], l.plain[:0]}
}

func (l *leaf) updateStatistics() {
	nulls := int64(bytes.Count(l.definitions, []byte{0}))
	switch s := l.statistics.(type) {
	case *metadata.Int32Statistics:
		s.Update(arrow.Int32Traits.CastFromBytes(l.plain), nulls)
	case *metadata.Int64Statistics:
		s.Update(arrow.Int64Traits.CastFromBytes(l.plain), nulls)
	case *metadata.Float64Statistics:
		s.Update(arrow.Float64Traits.CastFromBytes(l.plain), nulls)
	}
}
