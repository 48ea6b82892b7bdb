package replay

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/ops/embedded"
	"github.com/hourgate/hourgate/internal/ops/feed"
	"github.com/hourgate/hourgate/internal/ops/input"
	"github.com/hourgate/hourgate/internal/record/scan"
	"github.com/hourgate/hourgate/internal/record/tally"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/internal/words"
)

// load writes the files' records to the topic. It returns how many there were, and what is doubtful about them.
func load(ctx context.Context, o *Options, name string, progress func(string)) (count int64, warnings []string, err error) {
	cluster, err := kafka.Connect(ctx, o.Config.Kafka)
	if err != nil {
		return 0, nil, err
	}
	defer cluster.Close()
	topic, err := feed.ToTopic(ctx, cluster, name, kgo.ProducerBatchMaxBytes(embedded.MaxBatch))
	if err != nil {
		return 0, nil, err
	}
	defer topic.Close()
	var scanned scan.Record
	var repeated int64
	scanner, times := scan.New(o.Source.Format(), wire.Rules), tally.New(&o.Source, 0, true)
	for i, file := range o.Files {
		before := count
		err := input.EachRecord(file, func(record []byte) error {
			if count == before && before > 0 && times.TimeOf(record, time.Now()) == 0 {
				warnings = append(warnings, "the first records of "+file+" have no usable time, so they count in the hour at which the file before it ends: give the files oldest first")
			}
			if count++; count%10_000 == 1 {
				progress(fmt.Sprintf("reading file %d of %d: %s", i+1, len(o.Files), words.Count(count, "record")))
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
			return 0, nil, err
		}
	}
	if repeated > 0 {
		warnings = append(warnings, fmt.Sprintf(
			"the time of %s names no zone and lies in the hour that summer time repeats, so it was judged by the records before it: give the files oldest first, beginning before that hour",
			words.Count(repeated, "record")))
	}
	return count, append(scanner.Hints(), warnings...), topic.Flush(ctx)
}
