// Package importer reads how far another importer has landed a source. It never writes to that
// importer's group or folders.
package importer

import (
	"context"
	"errors"
	"fmt"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hadoop/camus"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// Importer is the one that a source follows. One goroutine uses it.
type Importer struct {
	kafka  *kafka.Cluster
	source *config.Source
	login  backend.Option

	history store.Store // Nil until Camus's is first read.
	// A run's folder appears whole and never changes, so the last one read is kept.
	run       string
	positions map[wire.Partition]int64
}

// New connects to nothing. The source must have Follow.
func New(cluster *kafka.Cluster, cfg *config.Config, source *config.Source) *Importer {
	return &Importer{kafka: cluster, source: source, login: backend.WithLogin(cfg.Storage.Kerberos, cfg.Storage.S3)}
}

// Close releases Camus's file system.
func (i *Importer) Close() {
	if i.history != nil {
		_ = i.history.Close()
	}
}

// Landed has an entry for each of the source's partitions.
func (i *Importer) Landed(ctx context.Context) (map[wire.Partition]wire.ImporterOffset, error) {
	offsets, err := i.offsets(ctx)
	if err != nil {
		return nil, err
	}
	// The ends are asked for second, so no true offset can be beyond them.
	logs, err := i.kafka.Logs(ctx, i.source.Topics...)
	if err != nil {
		return nil, err
	}
	landed := make(map[wire.Partition]wire.ImporterOffset, len(logs))
	for _, log := range logs {
		offset, known := offsets[log.Partition]
		if !known {
			offset = -1
		} else if offset > log.End {
			return nil, fmt.Errorf("%s has offset %d in %s, whose log ends at %d: it is of another cluster, or the log was cut or made again",
				i.source.Follow, offset, log.Label(), log.End)
		}
		landed[log.Partition] = wire.ImporterOffset{Offset: offset, Lag: log.End - max(offset, log.Start)}
	}
	return landed, nil
}

func (i *Importer) offsets(ctx context.Context) (map[wire.Partition]int64, error) {
	if i.source.Follow.Group == "" {
		if err := i.readLatestRun(); err != nil {
			return nil, fmt.Errorf("read %s: %w", i.source.Follow, err)
		}
		return i.positions, nil
	}
	groupOffsets, err := i.kafka.GroupOffsets(ctx, i.source.Follow.Group, i.source.Topics)
	offsets := make(map[wire.Partition]int64, len(groupOffsets))
	for p, groupOffset := range groupOffsets {
		offsets[p] = groupOffset.Offset
	}
	return offsets, err
}

func (i *Importer) readLatestRun() (err error) {
	if i.history == nil {
		if i.history, err = backend.OpenToRead(i.source.Follow.CamusHistory, i.login); err != nil {
			return err
		}
	}
	runs, err := camus.Runs(i.history)
	if err != nil {
		return err
	}
	if len(runs) == 0 {
		return errors.New("it has no folder of a run, such as 2015-08-15-17-52-01")
	}
	if latest := runs[len(runs)-1]; latest != i.run {
		if i.positions, err = camus.Positions(i.history, latest); err != nil {
			i.run = ""
			return err
		}
		i.run = latest
	}
	return nil
}
