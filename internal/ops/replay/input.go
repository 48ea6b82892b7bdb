package replay

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/ops/embedded"
	"github.com/hourgate/hourgate/internal/ops/feed"
	"github.com/hourgate/hourgate/internal/ops/input"
	"github.com/hourgate/hourgate/internal/record/scan"
	"github.com/hourgate/hourgate/internal/words"
)

// load writes the files' records to the topic, and returns how many there were, and how many of them have
// a time that the clocks showed twice.
func load(ctx context.Context, cfg config.Kafka, name string, files []string, scanner *scan.Scanner, progress func(string)) (count, repeated int64, err error) {
	cluster, err := kafka.Connect(ctx, cfg)
	if err != nil {
		return 0, 0, err
	}
	defer cluster.Close()
	topic, err := feed.ToTopic(ctx, cluster, name, kgo.ProducerBatchMaxBytes(embedded.MaxBatch))
	if err != nil {
		return 0, 0, err
	}
	defer topic.Close()
	var scanned scan.Record
	for i, file := range files {
		err := input.EachRecord(file, func(record []byte) error {
			if count++; count%10_000 == 1 {
				progress(fmt.Sprintf("reading file %d of %d: %s", i+1, len(files), words.Count(count, "record")))
			}
			_ = scanner.Scan(record, &scanned) // For its hints. The import quarantines what it refuses.
			if scanner.Binary() {
				return errors.New("the file is binary, as Avro and Protobuf are, or an archive: hourgate reads only JSON, one object a line, which may be compressed with gzip or zstd")
			}
			if scanned.Time.Repeat != 0 {
				repeated++
			}
			return errors.Join(topic.Send(ctx, record), ctx.Err())
		})
		if err != nil {
			return 0, 0, err
		}
	}
	return count, repeated, topic.Flush(ctx)
}
