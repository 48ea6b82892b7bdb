package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/hourgate/hourgate/internal/layout"
	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/wire"
)

// tableDigest is equal for the same rows in any order, by the columns that every contender writes.
type tableDigest struct {
	Rows int64
	Sum  string
}

func digestTable(ctx context.Context, dir string) (d tableDigest, err error) {
	output, err := outputOf(ctx, duckDB("digest", dir)...)
	if err == nil {
		err = json.Unmarshal(output, &d)
	}
	return d, err
}

// refine compares the whole refine loader with peers that only drop duplicates and write Parquet.
func (c *comparison) refine(ctx context.Context) (failed error) {
	if err := c.needLanded(ctx); err != nil {
		return err
	}
	figures, goals := newCosts(), newTargets()
	defer goals.print()
	defer figures.print()
	ours, err := c.load(ctx)
	if err != nil {
		return fmt.Errorf("hourgate: %w", err)
	}
	figures.enter("hourgate", ours)
	goals.memory("peak memory", float64(ours.peak), 1e9)
	refined, err := digestTable(ctx, filepath.Join(c.landed.root(), c.landed.Names.InTable(layout.RefinedTable, theHour)))
	if err != nil {
		return err
	}
	if unique := c.manifest.Stats.CountUnique; refined.Rows != unique {
		return fmt.Errorf("the hour has %d distinct records, but the refined table %d rows", unique, refined.Rows)
	}
	for _, peer := range []struct {
		name    string
		command []string
		most    float64
	}{{"DuckDB", duckDB("distinct"), 1.5}, {"Spark", spark("distinct"), 0.5}} {
		theirs, err := c.distinct(ctx, peer.command, refined)
		if err != nil {
			failed = errors.Join(failed, fmt.Errorf("%s: %w", peer.name, err))
			continue
		}
		figures.enter(peer.name, theirs)
		goals.ratio("CPU, hourgate ÷ "+peer.name, ours.microseconds()/theirs.microseconds(), peer.most)
	}
	if failed == nil {
		fmt.Printf("\nThe three tables agree: %s rows, with the sum %s.\n", count(refined.Rows), refined.Sum)
	}
	return failed
}

// load runs the sinks role until it has refined theHour.
func (c *comparison) load(ctx context.Context) (cost, error) {
	i, err := c.landed.start(ctx, role.Sinks)
	if err != nil {
		return cost{}, err
	}
	defer i.kill()
	err = i.await(pollEvery, func() (bool, error) {
		receipt, err := c.landed.Receipt(loaderName, theHour)
		if last := receipt.Last(); last != nil && last.State != wire.LoadRunning && last.State != wire.LoadSucceeded {
			return false, fmt.Errorf("the load is %s: %s", last.State, last.Error)
		}
		return receipt.Loaded(c.manifest), err
	})
	if err != nil {
		return cost{}, err
	}
	used, err := i.stop()
	return cost{usage: used, records: c.backlog.inHour}, err
}

func (c *comparison) distinct(ctx context.Context, command []string, want tableDigest) (r cost, err error) {
	err = inScratch(func(out string) (err error) {
		if r, err = runPeer(ctx, append(append(command, out), c.files()...), &struct{}{}); err != nil {
			return err
		}
		r.records = c.backlog.inHour
		got, err := digestTable(ctx, out)
		if err == nil && got != want {
			err = fmt.Errorf("its table holds %+v, but hourgate's %+v", got, want)
		}
		return err
	})
	return r, err
}
