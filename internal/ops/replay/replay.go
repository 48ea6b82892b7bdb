// Package replay takes files through the real pipeline, on an embedded broker.
package replay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/ops/daemon"
	"github.com/hourgate/hourgate/internal/ops/embedded"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/words"
)

// Options describes one replay. The brokers, root and sources of Config are ignored.
type Options struct {
	Config config.Config
	Source config.Source
	Out    string
	Files  []string
	Log    *slog.Logger
	// Progress is a terminal, or io.Discard.
	Progress io.Writer
}

// Result is what a finished replay read and announced.
type Result struct {
	Records int64
	Events  []event.Event
	// Warnings name what the records lack, and what the replay left out.
	Warnings []string
}

// Run returns when checks and loaders have finished. Out is untouched until all the input is read.
func Run(ctx context.Context, o Options) (*Result, error) {
	o.Config.Storage.Root = o.Out // The logins stay.
	if err := embedded.RequireUnused(o.Config.Storage); err != nil {
		return nil, err
	}
	topic := o.Source.Topics[0]
	broker, err := embedded.Start(topic, 1)
	if err != nil {
		return nil, err
	}
	defer broker.Close()
	o.Source.Topics, o.Source.Start, o.Source.Follow = []string{topic}, config.Earliest, nil
	cfg := &o.Config
	o.Source.Retention, cfg.Loaders = 0, slices.Clone(cfg.Loaders) // Old files are replayed to be looked at, so nothing is purged.
	for i := range cfg.Loaders {
		cfg.Loaders[i].Retention = 0
	}
	cfg.Kafka = config.Default().Kafka
	cfg.Kafka.Brokers, cfg.Sources = broker.Addresses(), []config.Source{o.Source}

	progress := func(text string) { fmt.Fprint(o.Progress, "\r\x1b[K", text) }
	defer progress("")
	result := &Result{}
	if result.Records, result.Warnings, err = load(ctx, &o, topic, progress); err != nil {
		return nil, err
	}
	if result.Records == 0 {
		return nil, errors.New("the input is empty: it holds no records")
	}
	result.Warnings = append(result.Warnings, spareTables(cfg)...)
	d, err := daemon.Open(ctx, cfg, o.Log)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	stages := map[string]string{
		role.Consumer: "landing " + words.Count(result.Records, "record"), role.Gate: "checking hours", role.Sinks: "running loaders",
	}
	if err := d.Replay(ctx, func(name string) { progress(stages[name]) }); err != nil {
		return nil, err
	}
	err = d.Kafka.Events(ctx, d.Envs[0].Names.EventsTopic(), func(_ int64, value []byte) error {
		var e event.Event
		err := json.Unmarshal(value, &e)
		result.Events = append(result.Events, e)
		return err
	})
	result.Warnings = append(result.Warnings, passedOver(result.Events)...)
	return result, err
}

// passedOver names the runs of empty hours that the gate did not publish.
func passedOver(events []event.Event) (warnings []string) {
	ready := slices.DeleteFunc(slices.Clone(events), func(e event.Event) bool { return e.Type != event.PartitionReady })
	for i := 1; i < len(ready); i++ {
		first, last := ready[i-1], ready[i]
		if between := int64(last.Data.Hour.Sub(first.Data.Hour)/time.Hour) - 1; between > 0 {
			warnings = append(warnings, fmt.Sprintf("the %s between %s and %s have no records, and were not published",
				words.Count(between, "hour"), first.Subject, last.Subject))
		}
	}
	return warnings
}

// Sound reports whether there are hours, none is bad, and no load ended in failure.
func (r *Result) Sound() bool {
	last := map[[2]string]event.Type{}
	for _, e := range r.Events {
		last[[2]string{e.Subject, e.Data.Loader}] = e.Type
	}
	for _, kind := range last {
		if kind != event.PartitionGood && kind != event.LoadSucceeded {
			return false
		}
	}
	return len(last) > 0
}

// spareTables has the loaders of Iceberg tables write folders, so that a trial changes nothing in the real catalog.
func spareTables(cfg *config.Config) (warnings []string) {
	for i := range cfg.Loaders {
		if l := &cfg.Loaders[i]; l.Iceberg != nil {
			warnings = append(warnings, fmt.Sprintf("loader %s wrote its rows under tables/%[1]s, since a replay leaves the Iceberg table %s alone", l.Name, l.Iceberg.Table))
			l.Iceberg, l.Output = nil, "tables/"+l.Name+"/${source}/${YEAR}-${MONTH}-${DAY}T${HOUR}"
		}
	}
	return warnings
}
