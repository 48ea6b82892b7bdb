package daemon

import (
	"context"
	"fmt"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/record/scan"
	"github.com/hourgate/hourgate/internal/role/prepare"
	"github.com/hourgate/hourgate/internal/wire"
)

// The most that CheckRecords reads of one topic.
const (
	checkedRecords = 1000
	checkedBytes   = 8 << 20
)

// CheckRecords reads each topic's newest messages as the import would, and returns a warning for each
// thing that they lack. Binary messages are an error.
func CheckRecords(ctx context.Context, cfg *config.Config) (warnings []string, err error) {
	cluster, err := kafka.Connect(ctx, cfg.Kafka)
	if err != nil {
		return nil, err
	}
	defer cluster.Close()
	for i := range cfg.Sources {
		source := &cfg.Sources[i]
		for _, topic := range source.Topics {
			// An operator's login may lack the right to read records, which the daemon's has.
			messages, err := cluster.Sample(ctx, topic, checkedRecords, checkedBytes)
			if err != nil {
				warnings = append(warnings, fmt.Sprintf("source %s, topic %s: its records were not checked: %v", source.Name, topic, err))
			}
			scanner := scan.New(source.Format(), wire.Rules)
			for _, message := range messages {
				_ = scanner.Scan(message, &scan.Record{}) // The hints say why.
			}
			if scanner.Binary() {
				return nil, prepare.OfSource(source, fmt.Errorf("the newest messages of topic %s are binary, as Avro and Protobuf are: hourgate reads only JSON", topic))
			}
			for _, hint := range scanner.Hints() {
				warnings = append(warnings, fmt.Sprintf("source %s, topic %s: %s", source.Name, topic, hint))
			}
		}
	}
	return warnings, ctx.Err()
}
