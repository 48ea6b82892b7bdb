// Package camustest writes Camus's history for tests.
package camustest

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"github.com/hourgate/hourgate/internal/hadoop/camus"
)

// WriteRun writes a run's folder, with offsets-previous and offsets-m-00000, in a local history.
func WriteRun(t testing.TB, historyDir, run string, previous, read []camus.Key) {
	t.Helper()
	dir := filepath.Join(historyDir, run)
	if err := os.MkdirAll(dir, 0o750); err != nil {
		t.Fatal(err)
	}
	for name, keys := range map[string][]camus.Key{"offsets-previous": previous, "offsets-m-00000": read} {
		if err := os.WriteFile(filepath.Join(dir, name), sequenceFile(keys), 0o640); err != nil {
			t.Fatal(err)
		}
	}
}

func sequenceFile(keys []camus.Key) []byte {
	file := []byte("SEQ\x06")
	for _, class := range []string{"com.linkedin.camus.etl.kafka.common.EtlKey", "org.apache.hadoop.io.NullWritable"} {
		file = append(append(file, byte(len(class))), class...)
	}
	file = append(file, make([]byte, 2+4)...) // No compression and no metadata.
	file = append(file, "a 16-byte marker"...)
	for _, key := range keys {
		record := etlKey(key)
		file = binary.BigEndian.AppendUint32(file, uint32(len(record))) // With the value, which is empty.
		file = binary.BigEndian.AppendUint32(file, uint32(len(record)))
		file = append(file, record...)
	}
	return file
}

func etlKey(key camus.Key) []byte {
	be := binary.BigEndian
	b := be.AppendUint16(nil, 0) // No leader.
	b = be.AppendUint32(b, uint32(key.Partition))
	b = be.AppendUint64(b, uint64(key.Offset-1))
	b = be.AppendUint64(b, uint64(key.Offset))
	b = be.AppendUint64(b, 0) // No checksum.
	b = append(be.AppendUint16(b, uint16(len(key.Topic))), key.Topic...)
	b = be.AppendUint64(b, uint64(key.Time.UnixMilli()))
	return append(b, make([]byte, 2+2+1+4)...) // No server, no service and an empty map.
}
