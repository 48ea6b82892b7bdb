package icebergtable

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/apache/iceberg-go/catalog/rest"
	"github.com/apache/iceberg-go/table"
)

// maxSnapshots bounds a table's metadata while a long backlog is loaded.
const maxSnapshots = 1000

// tidy expires hourgate's old snapshots, and deletes the files that nothing needs. Finding those reads every
// snapshot, so it is done only after an expiry or a failed attempt.
func (s *session) tidy(ctx context.Context, m table.Metadata, afterFailure bool) (err error) {
	if m.Properties()["gc.enabled"] == "false" {
		return nil
	}
	var updates []table.Update
	for _, id := range expired(m, s.Iceberg.KeepSnapshots, time.Now()) {
		updates = append(updates, table.NewRemoveSnapshotsUpdate([]int64{id}, false)) // Older catalogs take only one at a time.
	}
	if len(updates) > 0 {
		m, _, err = s.catalog.CommitTable(ctx, s.name, unchanged(m), updates)
	}
	if err == nil && (afterFailure || len(updates) > 0) {
		err = s.sweep(m)
	}
	if errors.Is(err, rest.ErrCommitFailed) || errors.Is(err, fs.ErrNotExist) { // Another writer is at the same work.
		return nil
	}
	return err
}

// expired returns hourgate's snapshots that have been out of date for longer than keep, and that no branch or tag
// names. It returns none until a limit is passed by a tenth, so that many go at once.
func expired(m table.Metadata, keep time.Duration, now time.Time) (ids []int64) {
	named := map[int64]bool{}
	for _, ref := range m.Refs() {
		named[ref.SnapshotID] = true
	}
	all := slices.SortedFunc(slices.Values(m.Snapshots()), func(a, b table.Snapshot) int { return cmp.Compare(b.SequenceNumber, a.SequenceNumber) })
	ours, due := 0, false
	for i := 1; i < len(all); i++ {
		if s := all[i]; s.Summary != nil && s.Summary.Properties["hourgate.source"] != "" && !named[s.SnapshotID] {
			// A reader may have begun on it until the next one came.
			outOfDate := now.Sub(time.UnixMilli(all[i-1].TimestampMs))
			if ours++; outOfDate > keep || ours > maxSnapshots {
				ids = append(ids, s.SnapshotID)
			}
			due = due || outOfDate > keep+keep/10 || ours > maxSnapshots+maxSnapshots/10
		}
	}
	if !due {
		return nil
	}
	return ids
}
