package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/hourgate/hourgate/internal/role"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/wire"
)

// tableDigest is equal for the same rows in any order, by the columns that every contender writes.
type tableDigest struct {
	Rows int64
	Sum  string
}

func digestTable(ctx context.Context, digest []string, dir string) (d tableDigest, err error) {
	output, err := outputOf(ctx, append(digest, dir)...)
	if err == nil {
		err = json.Unmarshal(output, &d)
	}
	return d, err
}

// digestRefined also checks that hourgate's table has a row for each distinct record.
func (c *comparison) digestRefined(ctx context.Context, digest []string, dir string) (tableDigest, error) {
	refined, err := digestTable(ctx, digest, dir)
	if unique := c.manifest.Stats.CountUnique; err == nil && refined.Rows != unique {
		err = fmt.Errorf("the hour has %d distinct records, but the refined table %d rows", unique, refined.Rows)
	}
	return refined, err
}

// refine compares the whole refine loader with peers that only drop duplicates and write Parquet.
func (c *comparison) refine(ctx context.Context) (failed error) {
	if err := c.needLanded(ctx); err != nil {
		return err
	}
	figures, goals := newCosts(), newTargets()
	defer goals.print()
	defer figures.print()
	ours, err := c.load(ctx, loaderName, "")
	if err != nil {
		return fmt.Errorf("hourgate: %w", err)
	}
	figures.enter("hourgate", ours)
	goals.memory("peak memory", float64(ours.peak), 1e9)
	digest := duckDB("digest")
	refined, err := c.digestRefined(ctx, digest, filepath.Join(c.imported.root(), c.imported.Names.InTable(layout.RefinedTable, theHour)))
	if err != nil {
		return err
	}
	for _, peer := range []struct {
		name    string
		command []string
		most    float64
	}{{"DuckDB", duckDB("distinct"), 1.5}, {"Spark", spark("distinct"), 0.5}} {
		theirs, err := c.distinct(ctx, peer.command, digest, refined)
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

// load runs the sinks role, with one refine loader, until it has refined theHour. It takes the loader's other keys as YAML.
func (c *comparison) load(ctx context.Context, name, keys string) (cost, error) {
	if err := c.imported.configure(name, keys); err != nil {
		return cost{}, err
	}
	i, err := c.imported.start(ctx, role.Sinks)
	if err != nil {
		return cost{}, err
	}
	defer i.kill()
	err = i.await(pollEvery, func() (bool, error) {
		receipt, err := c.imported.Receipt(name, theHour)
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

func (c *comparison) distinct(ctx context.Context, command, digest []string, want tableDigest) (r cost, err error) {
	err = inScratch(func(out string) (err error) {
		if r, err = runPeer(ctx, append(append(command, out), c.files()...), &struct{}{}); err != nil {
			return err
		}
		r.records = c.backlog.inHour
		got, err := digestTable(ctx, digest, out)
		if err == nil && got != want {
			err = fmt.Errorf("its table holds %+v, but hourgate's %+v", got, want)
		}
		return err
	})
	return r, err
}
