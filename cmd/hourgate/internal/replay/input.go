package replay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/embedded"
	"github.com/hourgate/hourgate/cmd/hourgate/internal/feed"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/lines"
	"github.com/hourgate/hourgate/internal/scan"
	"github.com/hourgate/hourgate/internal/words"
)

// load writes the files' records to the topic, and returns how many there were.
func load(ctx context.Context, cfg config.Kafka, name string, files []string, scanner *scan.Scanner, progress func(string)) (count int64, err error) {
	cluster, err := kafka.Connect(ctx, cfg)
	if err != nil {
		return 0, err
	}
	defer cluster.Close()
	topic, err := feed.ToTopic(ctx, cluster, name, kgo.ProducerBatchMaxBytes(embedded.MaxBatch))
	if err != nil {
		return 0, err
	}
	defer topic.Close()
	var scanned scan.Record
	for i, file := range files {
		err := eachRecord(file, func(record []byte) error {
			if count++; count%10_000 == 1 {
				progress(fmt.Sprintf("reading file %d of %d: %s", i+1, len(files), words.Count(count, "record")))
			}
			_ = scanner.Scan(record, &scanned) // For its hints. The import quarantines what it refuses.
			if scanner.Binary() {
				return errors.New("the file is binary, as Avro and Protobuf are: hourgate reads only JSON, one object a line")
			}
			return errors.Join(topic.Send(ctx, record), ctx.Err())
		})
		if err != nil {
			return 0, fmt.Errorf("%s: %w", file, err)
		}
	}
	return count, topic.Flush(ctx)
}

func eachRecord(name string, visit func([]byte) error) error {
	file := os.Stdin
	if name != "-" {
		var err error
		if file, err = os.Open(name); err != nil {
			return errors.Unwrap(err) // The caller names the file.
		}
		defer func() { _ = file.Close() }()
	}
	reader, err := lines.Open(file)
	if err != nil {
		return err
	}
	defer reader.Close()
	for first := true; ; first = false {
		line, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if first && (bytes.HasPrefix(line, []byte("\xff\xfe")) || bytes.HasPrefix(line, []byte("\xfe\xff"))) {
			return errors.New("the file is UTF-16: save it as UTF-8")
		}
		// Files that were joined have a byte order mark on later lines too.
		line = bytes.TrimSuffix(bytes.TrimPrefix(line, []byte("\ufeff")), []byte("\r"))
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if err := visit(line); err != nil {
			return err
		}
	}
}
