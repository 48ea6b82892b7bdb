// Package camuscheck flags the hours that Camus's runs have finished, by the rule of Wikimedia's
// CamusPartitionChecker.
package camuscheck

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"

	"github.com/hourgate/hourgate/internal/hadoop/camus"
	"github.com/hourgate/hourgate/internal/storage/store"
)

var flagName = regexp.MustCompile(`^_[a-zA-Z0-9_-]+$`)

// Options are those of the command line.
type Options struct {
	PropertiesFile     string
	Overrides          []string // Each is key=value.
	Run                string   // Overrides RecentRuns.
	RecentRuns         int
	CoreSite, HDFSSite string
	Flag               string
	DryRun             bool
}

// Run is the result for one of Camus's runs.
type Run struct {
	Name   string  `json:"run"`
	Topics []Topic `json:"topics"`
}

// Check takes the runs oldest first. With an error, it returns those that it finished.
func Check(ctx context.Context, o Options, log *slog.Logger) ([]Run, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	job, err := readJob(o.PropertiesFile, o.Overrides, log)
	if err != nil {
		return nil, err
	}
	hadoop, err := readSite(o.CoreSite, o.HDFSSite)
	if err != nil {
		return nil, err
	}
	history, err := openHistory(hadoop, job.history)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", historyKey, err)
	}
	defer history.Close()
	names, err := chooseRuns(history, o)
	if err != nil {
		return nil, err
	}
	flags, err := openFlagger(hadoop, job.destination, o)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", destinationKey, err)
	}
	defer flags.close()

	var runs []Run
	for _, name := range names {
		keys, err := camus.ReadRun(history, name)
		if err != nil {
			return runs, err
		}
		topics, err := judgeRun(keys, job.lists)
		if err != nil {
			return runs, err
		}
		for _, t := range topics {
			// Warn first: a failure further on must not leave a flag without its warning.
			t.logFindings(log.With("run", name))
			if err := flagHours(ctx, flags, t); err != nil {
				return runs, fmt.Errorf("run %s: %w", name, err)
			}
			t.logMissingFolders(log.With("run", name))
		}
		runs = append(runs, Run{name, topics})
	}
	return runs, nil
}

func (o Options) validate() error {
	switch {
	case o.PropertiesFile == "":
		return errors.New("give Camus's properties with -c FILE")
	case o.RecentRuns < 1:
		return fmt.Errorf("--mostRecentRunsToCheck must be at least 1, not %d", o.RecentRuns)
	case !flagName.MatchString(o.Flag):
		return fmt.Errorf("--flag must be _ and then letters, digits, - or _, not %q", o.Flag)
	}
	return nil
}

func openHistory(hadoop site, path string) (store.Store, error) {
	root, err := hadoop.qualify(path)
	if err != nil {
		return nil, err
	}
	return hadoop.open(root)
}

func chooseRuns(history store.Store, o Options) ([]string, error) {
	names, err := camus.Runs(history)
	switch {
	case err != nil:
		return nil, err
	case len(names) == 0:
		return nil, fmt.Errorf("%s holds no run of Camus", history.URL("."))
	case o.Run == "":
		return names[max(0, len(names)-o.RecentRuns):], nil
	case !slices.Contains(names, o.Run):
		return nil, fmt.Errorf("%s holds no run %q; the latest is %s", history.URL("."), o.Run, names[len(names)-1])
	}
	return []string{o.Run}, nil
}

// flagHours fills in the topic's Hours.
func flagHours(ctx context.Context, flags *flagger, t Topic) error {
	for i, h := range t.Hours {
		if err := ctx.Err(); err != nil {
			return err
		}
		dir := folder(t.Name, h.Hour)
		outcome, err := flags.flag(dir)
		if err != nil {
			return fmt.Errorf("flag hour %s of %s: %w", h.Hour, t.Name, err)
		}
		t.Hours[i] = Hour{h.Hour, flags.url + "/" + dir, outcome}
	}
	return nil
}
