package catalog

import (
	"io/fs"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
)

const (
	// A listing is made again after keptFor in any case, so that a file which somebody deleted is missed.
	keptFor     = time.Hour
	maxListings = 2000
	// journalLead is how long after the loaders' journal has changed the receipt may still be unwritten.
	journalLead = 10 * time.Second
	// signalFreshFor lets the listings of one page share a look at the signal.
	signalFreshFor = 200 * time.Millisecond
)

// ForPolling returns a Catalog for a reader that asks again and again. In a bucket, where each listing costs
// as much as a dozen reads, it lists manifests only after the gate's status tells of a publication, and
// receipts only after the loaders' journal has changed. It may be a few seconds behind.
func ForPolling(s store.Store, names layout.Source) Catalog {
	plain := Catalog{Store: s, Names: names}
	bucket, is := s.(store.Bucket)
	if !is {
		return plain
	}
	manifests := &signal{read: func() (string, error) {
		status, err := plain.Status()
		if status == nil {
			return "", err
		}
		return status.PublishedAt.String(), nil
	}}
	receipts := &signal{lead: journalLead, read: func() (string, error) {
		version, err := bucket.Head(names.LoadJournal())
		return version.ETag, store.UnlessAbsent(err)
	}}
	kept, _ := lru.New[string, listing](maxListings) // It fails only for a size below 1.
	return Catalog{Names: names, Store: &keptListings{
		Bucket: bucket, signals: map[string]*signal{names.Manifests(): manifests, names.AllReceipts(): receipts},
		kept: kept,
	}}
}

type keptListings struct {
	store.Bucket
	signals map[string]*signal // By the folder whose changes each tells of.
	kept    *lru.Cache[string, listing]
}

type listing struct {
	entries []fs.FileInfo
	err     error // Nil, or that the folder does not exist.
	at      time.Time
}

func (k *keptListings) List(dir string) ([]fs.FileInfo, error) {
	for top, s := range k.signals {
		if !strings.HasPrefix(dir+"/", top+"/") {
			continue
		}
		changed := s.lastChange()
		if l, ok := k.kept.Get(dir); ok && l.at.After(changed) && time.Since(l.at) < keptFor {
			return l.entries, l.err
		}
		l := listing{at: time.Now()}
		if l.entries, l.err = k.Bucket.List(dir); store.UnlessAbsent(l.err) == nil {
			k.kept.Add(dir, l)
		}
		return l.entries, l.err
	}
	return k.Bucket.List(dir)
}

// signal is a value that changes when some folders do, or at most lead before.
type signal struct {
	read func() (string, error)
	lead time.Duration

	mutex             sync.Mutex
	value             string
	readAt, changedAt time.Time
}

// lastChange returns the latest time at which the folders may have changed. If it cannot tell, that is now.
func (s *signal) lastChange() time.Time {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if time.Since(s.readAt) >= signalFreshFor {
		value, err := s.read()
		if s.readAt = time.Now(); value != s.value || err != nil {
			s.value, s.changedAt = value, s.readAt
		}
	}
	if settled := s.changedAt.Add(s.lead); time.Now().After(settled) {
		return settled
	}
	return s.changedAt
}
