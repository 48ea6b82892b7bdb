package icebergtable

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog/rest"
	"github.com/apache/iceberg-go/table"

	"github.com/hourgate/hourgate/internal/hour"
	protocol "github.com/hourgate/hourgate/internal/storage/iceberg"
	"github.com/hourgate/hourgate/internal/storage/store"
)

var errSuperseded = errors.New("it has taken a later change of this source, so this one is dropped")

// change makes the request's one snapshot, and then deletes what is no longer needed.
//
// The catalog's compare-and-swap is the fence. Each commit requires the snapshot that it was built on, and stores
// the change's number. So a commit that is delayed fails if any other came between. One that is built later sees
// the higher number, and gives up.
func (s *session) change(ctx context.Context) (warning string, err error) {
	var m table.Metadata
	var files []newFile
	attempts := 0
	err = retryConflicts(func() error {
		t, err := s.load(ctx)
		if err != nil {
			return err
		}
		if attempts++; attempts == 1 && s.Action == protocol.Publish {
			if files, err = s.describeWork(t.Metadata()); err != nil {
				return err
			}
		}
		if m, err = s.commit(ctx, t.Metadata(), files); errors.Is(err, errSuperseded) && attempts > 1 {
			err = errors.Join(err, s.takeBack(t.Metadata(), files))
		}
		return err
	})
	if err != nil {
		return "", err
	}
	if s.Action == protocol.Purge {
		if err := s.deletePurged(m); err != nil {
			return "", fmt.Errorf("delete the purged files: %w", err)
		}
	}
	if err := s.tidy(ctx, m, s.Retry || attempts > 1 || s.Action == protocol.Purge); err != nil {
		return fmt.Sprintf("old snapshots or files of table %s could not be deleted, which a later commit tries again: %.500s", s.Iceberg.Table, withoutSecrets(explain(err).Error(), s.Iceberg)), nil
	}
	return "", nil
}

// advance returns the source's progress after the request, and the hours whose files that replaces.
func (s *session) advance(properties iceberg.Properties) (p progress, replaced hour.Span, err error) {
	if p, err = progressOf(properties, s.Source, s.First); err != nil {
		return p, replaced, err
	}
	replaced = s.Hour.Alone()
	switch {
	case s.Action == protocol.Purge: // It is right whenever it lands, so it needs no number.
		replaced.First = s.Since
		p.purged = p.purged.With(replaced)
		p.settle(replaced)
		return p, replaced, nil
	case s.Number <= p.lastChange:
		return p, replaced, errSuperseded
	case s.Action == protocol.Publish && p.purged.Has(s.Hour):
		return p, replaced, fmt.Errorf("%w: the hour is purged; to load it again, take it out of the table's property %s", errSuperseded, purgedKey+s.Source)
	case s.Action == protocol.Publish || s.Skipped:
		p.settle(hour.Span{First: s.Since, Last: s.Hour})
	case !p.purged.Has(s.Hour):
		p.settled = p.settled.Without(s.Hour)
	}
	p.lastChange = s.Number
	return p, replaced, nil
}

func (s *session) commit(ctx context.Context, m table.Metadata, files []newFile) (table.Metadata, error) {
	p, replaced, err := s.advance(m.Properties())
	if err != nil {
		return nil, err
	}
	var added []iceberg.DataFile
	for _, f := range files {
		added = append(added, f.DataFile)
	}
	snapshot, err := s.writeSnapshot(m, replaced, added)
	if err != nil {
		return nil, err
	}
	// Only now, so that every file in the table's folder is in some manifest, where tidy can find it.
	if err := s.place(files); err != nil {
		return nil, err
	}
	if through := p.goodThrough(); through != "" {
		snapshot.Summary.Properties["hourgate.good-through"] = through
	}
	set, removed := p.properties(s.Source)
	updates := []table.Update{table.NewAddSnapshotUpdate(snapshot), moveMain(m, snapshot.SnapshotID), table.NewSetPropertiesUpdate(set)}
	if len(removed) > 0 {
		updates = append(updates, table.NewRemovePropertiesUpdate(removed))
	}
	after, _, err := s.catalog.CommitTable(ctx, s.name, unchanged(m), updates)
	if err == nil {
		return after, nil
	}
	// The reply may have been lost, or a proxy may have sent the request twice.
	t, unknown := s.catalog.LoadTable(ctx, s.name)
	switch {
	case unknown != nil:
	case t.Metadata().SnapshotByID(snapshot.SnapshotID) != nil:
		return t.Metadata(), nil
	case t.Metadata().LastSequenceNumber() != m.LastSequenceNumber(): // A commit to another branch is refused as a bad request.
		err = errors.Join(rest.ErrCommitFailed, err)
	}
	return nil, err
}

func unchanged(m table.Metadata) []table.Requirement {
	return []table.Requirement{table.AssertTableUUID(m.TableUUID()), table.AssertRefSnapshotID(table.MainBranch, currentID(m))}
}

func currentID(m table.Metadata) *int64 {
	if current := m.CurrentSnapshot(); current != nil {
		return &current.SnapshotID
	}
	return nil
}

// moveMain keeps the retention that the user has given the branch.
func moveMain(m table.Metadata, id int64) table.Update {
	update := table.NewSetSnapshotRefUpdate(table.MainBranch, id, table.BranchRef, 0, 0, 0)
	ref := m.Ref()
	if ref.MaxSnapshotAgeMs != nil {
		update.MaxSnapshotAgeMs = *ref.MaxSnapshotAgeMs
	}
	if ref.MinSnapshotsToKeep != nil {
		update.MinSnapshotsToKeep = *ref.MinSnapshotsToKeep
	}
	return update
}

// place moves the job's files into the table's folder, unless an earlier attempt of this request has.
func (s *session) place(files []newFile) error {
	moves := map[string]*newFile{}
	for i, f := range files {
		if !f.placed {
			moves[f.inWork] = &files[i]
		}
	}
	return store.InParallel(moves, func(from string, f *newFile) error {
		err := s.store.MkdirAll(f.folder())
		if err == nil {
			err = store.Move(s.store, from, f.inTable)
		}
		f.placed = err == nil
		return err
	})
}
