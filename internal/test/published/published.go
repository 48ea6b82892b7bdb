// Package published writes what a gate and its loaders would, for tests of what reads storage.
package published

import (
	"fmt"
	"path"
	"testing"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/wire"
)

// Source is one source's part of a storage root.
type Source struct {
	T     testing.TB
	Store store.Store
	Names layout.Source
}

// Put replaces a document at once. A string makes a damaged one.
func (s Source) Put(name string, document any) {
	s.T.Helper()
	err := s.Store.MkdirAll(path.Dir(name))
	if err == nil {
		err = store.WriteFile(s.Store, "partial", wire.Marshal(document))
	}
	if err == nil {
		err = store.Move(s.Store, "partial", name)
	}
	if err != nil {
		s.T.Fatal(err)
	}
}

// Gate writes the status of a gate that will count as at work for an hour.
func (s Source) Gate(open ...wire.OpenHour) {
	s.Put(s.Names.Status(), wire.Status{UpdatedAt: time.Now().Add(time.Hour), Open: open})
}

// Hour publishes revision 1, as judged 20 minutes ago, after some edits. A bad hour fails the loss check.
func (s Source) Hour(h hour.Hour, verdict event.Verdict, edits ...func(*wire.Manifest)) *wire.Manifest {
	m := &wire.Manifest{
		Source: s.Names.Name(), Hour: h, Revision: 1, Basis: event.Complete, Cause: wire.Cause{Kind: wire.Closed}, ReadyAt: time.Now().Add(-20 * time.Minute),
		Files: []wire.File{{Name: fmt.Sprint(h, ".json.gz"), Records: 1000}}, Stats: event.Stats{Verdict: verdict, CountActual: 1000, CountUnique: 1000},
	}
	if verdict == event.Bad {
		m.Checks = []event.Check{{Name: "loss", Status: event.Fail, Message: "3% of the records are missing"}}
	}
	for _, edit := range edits {
		edit(m)
	}
	s.Put(s.Names.Manifest(h, m.Revision), m)
	return m
}

// Load writes the receipt of one attempt on a manifest, 10 minutes ago, after some edits.
func (s Source) Load(loader string, m *wire.Manifest, state wire.LoadState, edits ...func(*wire.Receipt)) {
	attempt := wire.Attempt{Revision: m.Revision, Number: 1, State: state, Started: time.Now().Add(-10 * time.Minute)}
	switch state {
	case wire.LoadFailed, wire.LoadRetrying:
		attempt.State, attempt.Error = wire.LoadFailed, "disk full"
	case wire.LoadWithdrawn:
		attempt.State = wire.LoadSucceeded
	}
	r := &wire.Receipt{Loader: loader, Source: m.Source, Hour: m.Hour, State: state, Revision: m.Revision, Digest: m.Digest(), Attempts: []wire.Attempt{attempt}}
	if state == wire.LoadRetrying {
		r.RetryAt = time.Now().Add(time.Hour)
	}
	for _, edit := range edits {
		edit(r)
	}
	s.Put(s.Names.Receipt(loader, m.Hour), r)
}

// Ruled is the edit for an hour that an operator has accepted or rejected.
func Ruled(kind wire.CauseKind) func(*wire.Manifest) {
	return func(m *wire.Manifest) { m.Ruling = &wire.Cause{Kind: kind, By: "ana", Reason: "a known outage"} }
}
