package icebergtable

import (
	"encoding/binary"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/hourgate/hourgate/internal/hour"
)

// mayHold reports whether a manifest can list files of some hours of a source, by the bounds of its partitions.
func mayHold(m table.Metadata, manifest iceberg.ManifestFile, source string, hours hour.Span) bool {
	bounds := manifest.Partitions()
	if len(bounds) != 2 || !isByHour(m, int(manifest.PartitionSpecID())) {
		return true
	}
	sources, times := bounds[0], bounds[1]
	if sources.LowerBound == nil || sources.UpperBound == nil || times.LowerBound == nil || times.UpperBound == nil {
		return true
	}
	return string(*sources.LowerBound) <= source && source <= string(*sources.UpperBound) &&
		hourOfBound(*times.LowerBound) <= hours.Last && hours.First <= hourOfBound(*times.UpperBound)
}

func hourOfBound(bound []byte) hour.Hour {
	return hourOfMicros(int64(binary.LittleEndian.Uint64(bound)))
}

func hourOfMicros(micros int64) hour.Hour { return hour.Of(time.UnixMicro(micros)) }

// partition returns a file's source and hour. The source is empty if the file is not partitioned by both.
func partition(m table.Metadata, f iceberg.DataFile) (source string, h hour.Hour) {
	spec, values := m.PartitionSpec(), f.Partition()
	source, _ = values[spec.Field(0).FieldID].(string)
	switch start := values[spec.Field(1).FieldID].(type) {
	case iceberg.Timestamp:
		return source, hourOfMicros(int64(start))
	case int64:
		return source, hourOfMicros(start)
	case time.Time:
		return source, hour.Of(start)
	}
	return "", 0
}
