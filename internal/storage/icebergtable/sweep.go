package icebergtable

import (
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"strings"
	"sync"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/store"
)

// manifests holds some by their names under the storage root.
type manifests map[string]iceberg.ManifestFile

// gather calls read for several entries at a time, and passes each thing that it returns to keep, one at a time.
func gather[V, T any](entries map[string]V, read func(string, V) ([]T, error), keep func(from string, one T)) error {
	var mutex sync.Mutex
	return store.InParallel(entries, func(name string, value V) error {
		found, err := read(name, value)
		mutex.Lock()
		defer mutex.Unlock()
		for _, one := range found {
			keep(name, one)
		}
		return err
	})
}

func (s *session) key(location string) string {
	name, _ := s.nameOf(location)
	return name
}

// inUse returns the manifest lists of all snapshots, and their manifests.
func (s *session) inUse(m table.Metadata) (lists map[string]string, used manifests, err error) {
	lists, used = map[string]string{}, manifests{}
	for _, snapshot := range m.Snapshots() {
		lists[s.key(snapshot.ManifestList)] = snapshot.ManifestList
	}
	return lists, used, gather(lists,
		func(_, list string) ([]iceberg.ManifestFile, error) { return read(s, list, iceberg.ReadManifestList) },
		func(_ string, manifest iceberg.ManifestFile) { used[s.key(manifest.FilePath())] = manifest })
}

// filesOf returns the files of some hours of a source that any of the manifests lists, by name.
func (s *session) filesOf(m table.Metadata, among manifests, source string, hours hour.Span) (map[string]bool, error) {
	files, likely := map[string]bool{}, maps.Clone(among)
	maps.DeleteFunc(likely, func(_ string, manifest iceberg.ManifestFile) bool { return !mayHold(m, manifest, source, hours) })
	return files, gather(likely,
		func(_ string, manifest iceberg.ManifestFile) ([]iceberg.ManifestEntry, error) {
			return s.liveEntries(manifest)
		},
		func(_ string, e iceberg.ManifestEntry) {
			if its, h := partition(m, e.DataFile()); its == source && hours.Has(h) && e.DataFile().ContentType() == iceberg.EntryContentData {
				files[s.key(e.DataFile().FilePath())] = true
			}
		})
}

// unused returns hourgate's manifest lists and manifests that no snapshot has or ever can, and the manifests of
// other programs that only those lists named.
func (s *session) unused(m table.Metadata, usedLists map[string]string, used manifests) (lists map[string]string, found manifests, err error) {
	entries, err := store.ListOrNone(s.store, s.metadataFolder(m))
	if err != nil {
		return nil, nil, err
	}
	lists, found = map[string]string{}, manifests{}
	for _, e := range entries {
		name := path.Join(s.metadataFolder(m), e.Name())
		switch number := numberOf(name); {
		case number == 0 || number > m.LastSequenceNumber() || usedLists[name] != "" || used[name] != nil:
		case strings.HasSuffix(name, ".list.avro"):
			lists[name] = s.url(name)
		default:
			found[name] = iceberg.NewManifestFile(2, s.url(name), e.Size(), int32(m.DefaultPartitionSpec()), 0).SequenceNum(number, number).Build()
		}
	}
	return lists, found, gather(lists,
		func(_, list string) ([]iceberg.ManifestFile, error) {
			return unlessLost(read(s, list, iceberg.ReadManifestList))
		},
		func(_ string, manifest iceberg.ManifestFile) {
			if name := s.key(manifest.FilePath()); used[name] == nil {
				found[name] = manifest
			}
		})
}

// unlessLost is for an unused file. It may have been deleted already, or cut short by a crash.
func unlessLost[T any](items []T, err error) ([]T, error) {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, store.ErrDamaged) {
		return nil, nil
	}
	return items, err
}

// sweep deletes what expired snapshots and failed attempts have left. Data files go first and manifest lists last,
// so that the next sweep can finish one that is cut short.
func (s *session) sweep(m table.Metadata) error {
	usedLists, used, err := s.inUse(m)
	if err != nil {
		return err
	}
	lists, unused, err := s.unused(m, usedLists, used)
	if err != nil {
		return err
	}
	doomed, bySource, needed := map[string]bool{}, map[string]hour.Span{}, map[string]bool{}
	err = gather(unused,
		func(_ string, manifest iceberg.ManifestFile) ([]iceberg.ManifestEntry, error) {
			return unlessLost(s.liveEntries(manifest))
		},
		func(manifest string, e iceberg.ManifestEntry) {
			source, h := partition(m, e.DataFile())
			p, err := progressOf(m.Properties(), source, h)
			switch f := e.DataFile(); {
			case err != nil || source == "" || f.ContentType() != iceberg.EntryContentData:
			case numberOf(f.FilePath()) > p.lastChange && !p.purged.Has(h): // Its commit may yet be tried again.
				needed[manifest] = true
			default:
				hours, known := bySource[source]
				if !known {
					hours = h.Alone()
				}
				doomed[s.key(f.FilePath())], bySource[source] = true, hour.Span{First: min(hours.First, h), Last: max(hours.Last, h)}
			}
		})
	if err != nil {
		return err
	}
	for source, hours := range bySource {
		live, err := s.filesOf(m, used, source, hours)
		if err != nil {
			return err
		}
		maps.DeleteFunc(doomed, func(name string, _ bool) bool { return live[name] })
	}
	maps.DeleteFunc(unused, func(name string, _ iceberg.ManifestFile) bool { return needed[name] })
	if err := remove(s, m, doomed); err != nil {
		return err
	} else if err := remove(s, m, unused); err != nil {
		return err
	}
	return remove(s, m, lists)
}

// remove leaves alone what lies outside the table's folder, such as a file that the user added to the table in place.
func remove[V any](s *session, m table.Metadata, names map[string]V) error {
	return store.InParallel(names, func(name string, _ V) error {
		if !strings.HasPrefix(name, s.key(m.Location())+"/") {
			return nil
		}
		return s.store.RemoveAll(name)
	})
}

// deletePurged deletes every file that has held the purged hours, without waiting for the snapshots that list
// them to expire. Those snapshots can still be read for other hours.
func (s *session) deletePurged(m table.Metadata) error {
	_, all, err := s.inUse(m)
	if err != nil {
		return err
	}
	purged := hour.Span{First: s.Since, Last: s.Hour}
	files, err := s.filesOf(m, all, s.Source, purged)
	if err != nil {
		return err
	}
	// Files that no snapshot lists any more are found by their folders: hourgate's, and those that Iceberg's own writers name.
	theirs := config.SourceColumn + "=" + s.Source
	dirs := []string{s.dataFolder(m, s.Source), s.dataFolder(m, theirs)}
	if elsewhere, inRoot := s.nameOf(m.Properties()["write.data.path"]); inRoot {
		dirs = append(dirs, path.Join(elsewhere, theirs))
	}
	for _, dir := range dirs {
		folders, err := store.ListOrNone(s.store, dir)
		if err != nil {
			return err
		}
		for _, folder := range folders {
			start, _ := url.PathUnescape(strings.TrimPrefix(folder.Name(), config.HourColumn+"="))
			if h, err := hour.Parse(start); err == nil && purged.Has(h) {
				files[path.Join(dir, folder.Name())] = true
			}
		}
	}
	return store.InParallel(files, func(name string, _ bool) error {
		if !fs.ValidPath(name) { // It is a URL outside the storage root.
			return nil
		}
		return s.store.RemoveAll(name)
	})
}

// takeBack deletes the files that a dropped change has placed, unless some snapshot has them. A successor's
// sweep may have come before they did.
func (s *session) takeBack(m table.Metadata, files []newFile) error {
	_, all, err := s.inUse(m)
	if err != nil {
		return err
	}
	live, err := s.filesOf(m, all, s.Source, s.Hour.Alone())
	if err != nil {
		return err
	}
	doomed := map[string]bool{}
	for _, f := range files {
		if !live[f.inTable] {
			doomed[f.inTable] = true
		}
	}
	return remove(s, m, doomed)
}
