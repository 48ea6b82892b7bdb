package camus

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
)

// Hadoop wrote the samples, through testdata/EtlKey.java: two keys, a sync marker, two keys.
var samples = []string{"none", "record-default", "block-default", "block-gzip", "block-snappy", "block-lz4"}

func sample(t testing.TB, mode string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/hadoop/" + mode)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func numberedKeys(count int) []Key {
	var keys []Key
	for n := range int64(count) {
		keys = append(keys, Key{fmt.Sprint("web.request_", n%3), int32(n), 20_000_000_000 + n, time.UnixMilli(1_439_661_148_000 + n).UTC()})
	}
	return keys
}

func TestOnlyACutBetweenRecordsGoesUnseen(t *testing.T) {
	for _, mode := range samples {
		data := sample(t, mode)
		want := []int{0, 1, 2, 2, 3, 4} // Before the marker and after it.
		if strings.HasPrefix(mode, "block") {
			want = []int{0, 2, 4}
		}
		var got []int
		for size := range len(data) + 1 {
			keys, err := decodeFile(data[:size])
			if err == nil {
				got = append(got, len(keys))
			}
			if err != nil && keys != nil || !slices.Equal(keys, numberedKeys(len(keys))) {
				t.Errorf("%s cut at %d: %v, %v", mode, size, keys, err)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: the cuts that decode have %v keys, want %v", mode, got, want)
		}
	}
}

func TestAFlippedBitNeverLosesAKey(t *testing.T) {
	for _, mode := range samples {
		data := sample(t, mode)
		checksummed := mode == "block-default" || mode == "block-gzip"
		for bit := range len(data) * 8 {
			data[bit/8] ^= 1 << (bit % 8)
			keys, err := decodeFile(data)
			if err == nil && (len(keys) != 4 || checksummed && !slices.Equal(keys, numberedKeys(4))) {
				t.Errorf("%s, bit %d: %v", mode, bit, keys)
			}
			data[bit/8] ^= 1 << (bit % 8)
		}
	}
}

func replaced(t *testing.T, mode, old, with string) []byte {
	t.Helper()
	data := sample(t, mode)
	at := bytes.LastIndex(data, []byte(old))
	if at < 0 {
		t.Fatalf("%s has no %q", mode, old)
	}
	return slices.Concat(data[:at], []byte(with), data[at+len(old):])
}

// split returns a sample's header, which ends with the marker, and the rest.
func split(t *testing.T, mode string) (header, body []byte) {
	t.Helper()
	data := sample(t, mode)
	end := bytes.Index(data, []byte(mode)) + len(mode) + markerSize // The metadata names the mode.
	return data[:end], data[end:]
}

func withCount(data []byte) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{0x8c}, uint32(len(data))), data...)
}

// oneBlock is a file with one block, from its compressed sections.
func oneBlock(header []byte, count byte, sizes, keys []byte) []byte {
	return slices.Concat(header, []byte("\xff\xff\xff\xff"), header[len(header)-markerSize:],
		[]byte{count}, withCount(sizes), withCount(keys), []byte{0, 0})
}

func deflated(t *testing.T, data []byte) []byte {
	t.Helper()
	var b bytes.Buffer
	w, _ := zlib.NewWriterLevel(&b, zlib.BestSpeed)
	if _, err := w.Write(data); err != nil || w.Close() != nil {
		t.Fatal("cannot compress")
	}
	return b.Bytes()
}

func firstKey(t *testing.T) []byte {
	t.Helper()
	_, body := split(t, "none")
	return body[8:][:binary.BigEndian.Uint32(body)]
}

func TestBadFilesAreRefused(t *testing.T) {
	key := firstKey(t)
	plain, _ := split(t, "none")
	blocks, _ := split(t, "block-default")
	snappy, _ := split(t, "block-snappy")
	marker := string(plain[len(plain)-markerSize:])
	sizes := deflated(t, withCount(key)[:5])

	header, records := split(t, "record-default")
	size := binary.BigEndian.Uint32(records)
	binary.BigEndian.PutUint32(records, size+8+binary.BigEndian.Uint32(records[8+size:]))

	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"empty":                {nil, "the file is empty"},
		"text":                 {[]byte("topic,partition,offset\n"), "not a Hadoop SequenceFile"},
		"version":              {replaced(t, "none", "SEQ\x06", "SEQ\x05"), "version 5 is unknown"},
		"key class":            {replaced(t, "none", "EtlKey", "OldKey"), `common.OldKey"`},
		"value class":          {replaced(t, "none", "NullWritable", "LongWritable"), `io.LongWritable"`},
		"flag":                 {replaced(t, "none", "Writable\x00", "Writable\x02"), "2 where 0 or 1"},
		"plain blocks":         {replaced(t, "none", "Writable\x00\x00", "Writable\x00\x01"), "yet not compressed"},
		"negative metadata":    {replaced(t, "none", "\x00\x00\x00\x01\x04mode", "\xff\xff\xff\xff\x04mode"), "-1 entries"},
		"negative count":       {replaced(t, "none", "\x04mode", "\xffmode"), "a count is negative"},
		"huge count":           {replaced(t, "none", "\x04mode", "\x8c\x7f\xff\xff\xff"), "a field of 2147483647 bytes"},
		"codec":                {replaced(t, "block-lz4", "Lz4Codec", "LzoCodec"), `compress.LzoCodec", which is not supported`},
		"marker":               {replaced(t, "none", marker, strings.Repeat("x", markerSize)), "sync marker differs"},
		"topic":                {replaced(t, "none", "web.request", "web/request"), "not the name of a Kafka topic"},
		"negative offset":      {replaced(t, "none", "\x00\x00\x00\x04\xa8\x17\xc8\x03", strings.Repeat("\xff", 8)), "at offset -1"},
		"zeros at the end":     {append(sample(t, "none"), make([]byte, 64)...), "after 4 keys: key: cut or corrupt"},
		"record in a value":    {slices.Concat(header, records), "corrupt: a record of"},
		"too few keys":         {oneBlock(blocks, 2, sizes, deflated(t, key)), "fewer keys"},
		"too many keys":        {oneBlock(blocks, 0, sizes, deflated(t, key)), "more keys"},
		"zlib expands":         {oneBlock(blocks, 1, sizes, deflated(t, make([]byte, maxFileBytes))), "limit of 64 MiB"},
		"snappy claims a lot":  {oneBlock(snappy, 1, []byte("\x7f\xff\xff\xff"), nil), "limit of 64 MiB"},
		"snappy claims more":   {oneBlock(snappy, 1, []byte("\x00\x10\x00\x00"), nil), "cannot expand to 1048576"},
		"a chunk claims a lot": {oneBlock(snappy, 1, []byte("\x00\x00\x00\x01\x00\x00\x00\x05\xff\xff\xff\xff\x07"), nil), "corrupt input"},
	} {
		if keys, err := decodeFile(c.data); err == nil || !strings.Contains(err.Error(), c.want) || keys != nil {
			t.Errorf("%s: %d keys and error %v, want %q", name, len(keys), err, c.want)
		}
	}
}

func TestRecordsNeedNoKnownCodec(t *testing.T) {
	keys, err := decodeFile(replaced(t, "record-default", "DefaultCodec", "UnknownCodec"))
	if err != nil || !slices.Equal(keys, numberedKeys(4)) {
		t.Errorf("%v, %v", keys, err)
	}
}

func TestZstandardBlocks(t *testing.T) {
	header, _ := split(t, "block-default")
	header = bytes.Replace(header, []byte("\x2a"+codecPackage+"Default"), []byte("\x2c"+codecPackage+"ZStandard"), 1)
	w, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	key := firstKey(t)
	keys, err := decodeFile(oneBlock(header, 1, w.EncodeAll(withCount(key)[:5], nil), w.EncodeAll(key, nil)))
	if err != nil || !slices.Equal(keys, numberedKeys(1)) {
		t.Errorf("%v, %v", keys, err)
	}
}

func FuzzDecodeFile(f *testing.F) {
	for _, mode := range samples {
		f.Add(sample(f, mode))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		keys, err := decodeFile(data)
		if err != nil {
			if keys != nil {
				t.Fatalf("%d keys beside the error %v", len(keys), err)
			}
			return
		}
		for _, key := range keys {
			if key.Topic == "" || key.Partition < 0 || key.Offset < 0 {
				t.Fatalf("impossible key %+v", key)
			}
		}
		if _, err := decodeFile(data[:len(data)-1]); err == nil {
			t.Fatal("it also decodes without its last byte")
		}
	})
}
