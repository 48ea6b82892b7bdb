package icebergtable

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path"
	"strconv"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/store"
)

// draft is a snapshot whose manifests are being written.
type draft struct {
	*session
	table     table.Metadata
	snapshot  *table.Snapshot
	manifests []iceberg.ManifestFile
	written   int
	// added and deleted are the files by which it differs from its parent.
	added, deleted []iceberg.DataFile
}

// writeSnapshot writes the manifests of a snapshot in which some files take the place of some hours. It finds those
// hours by their partition, so it is right after other programs have rewritten their files.
func (s *session) writeSnapshot(m table.Metadata, replaced hour.Span, added []iceberg.DataFile) (*table.Snapshot, error) {
	d := &draft{session: s, table: m, added: added, snapshot: &table.Snapshot{
		SnapshotID: 1 + rand.Int64N(1<<63-1), ParentSnapshotID: currentID(m), SequenceNumber: m.LastSequenceNumber() + 1,
		TimestampMs: max(time.Now().UnixMilli(), m.LastUpdatedMillis()), SchemaID: &m.CurrentSchema().ID,
	}}
	var before []iceberg.ManifestFile
	var err error
	if parent := m.CurrentSnapshot(); parent != nil {
		if before, err = read(s, parent.ManifestList, iceberg.ReadManifestList); err != nil {
			return nil, err
		}
	}
	day := s.Hour.Day()
	day.First = min(day.First, replaced.First)
	var ofDay []iceberg.ManifestEntry
	for _, manifest := range before {
		entries, err := d.takeOut(manifest, day)
		if ofDay = append(ofDay, entries...); err != nil {
			return nil, err
		}
	}
	if err := d.writeManifest(added, ofDay, replaced); err != nil {
		return nil, err
	}
	var list bytes.Buffer
	if err := iceberg.WriteManifestList(2, &list, d.snapshot.SnapshotID, d.snapshot.ParentSnapshotID, &d.snapshot.SequenceNumber, 0, d.manifests); err != nil {
		return nil, err
	}
	d.snapshot.Summary = d.summary()
	d.snapshot.ManifestList, err = d.write("list", list.Bytes())
	return d.snapshot, err
}

// takeOut returns a manifest's entries for some hours of the source, and keeps its others in the snapshot.
func (d *draft) takeOut(manifest iceberg.ManifestFile, hours hour.Span) (taken []iceberg.ManifestEntry, err error) {
	switch {
	case !manifest.HasAddedFiles() && !manifest.HasExistingFiles():
		return nil, nil
	case manifest.ManifestContent() != iceberg.ManifestContentData || !mayHold(d.table, manifest, d.Source, hours):
		// The user's row deletes do not apply to files that are newer than they are.
		d.manifests = append(d.manifests, manifest)
		return nil, nil
	case int(manifest.PartitionSpecID()) != d.table.DefaultPartitionSpec():
		return nil, errPartitions
	}
	entries, err := d.liveEntries(manifest)
	if err != nil {
		return nil, err
	}
	var others []iceberg.ManifestEntry
	for _, e := range entries {
		if source, h := partition(d.table, e.DataFile()); source == d.Source && hours.Has(h) {
			taken = append(taken, e)
		} else {
			others = append(others, e)
		}
	}
	if len(taken) == 0 {
		d.manifests = append(d.manifests, manifest)
		return nil, nil
	}
	return taken, d.writeManifest(nil, others, hour.Span{First: 1, Last: 0})
}

// writeManifest marks the existing entries of some hours as deleted.
func (d *draft) writeManifest(added []iceberg.DataFile, existing []iceberg.ManifestEntry, deleted hour.Span) error {
	if len(added)+len(existing) == 0 {
		return nil
	}
	var data bytes.Buffer
	w, err := iceberg.NewManifestWriter(2, &data, d.table.PartitionSpec(), d.table.CurrentSchema(), d.snapshot.SnapshotID)
	for i := 0; i < len(added) && err == nil; i++ {
		err = w.Add(iceberg.NewManifestEntry(iceberg.EntryStatusADDED, &d.snapshot.SnapshotID, nil, nil, added[i]))
	}
	for i := 0; i < len(existing) && err == nil; i++ {
		if _, h := partition(d.table, existing[i].DataFile()); deleted.Has(h) {
			d.deleted, err = append(d.deleted, existing[i].DataFile()), w.Delete(existing[i])
		} else {
			err = w.Existing(existing[i])
		}
	}
	if err == nil {
		err = w.Close()
	}
	if err != nil {
		return fmt.Errorf("encode a manifest: %w", err)
	}
	url, err := d.write("manifest", data.Bytes())
	if err != nil {
		return err
	}
	manifest, err := w.ToManifestFile(url, int64(data.Len()))
	d.manifests = append(d.manifests, manifest)
	return err
}

// write names a file for its snapshot's sequence number. Once the table has passed that, it can never be committed.
func (d *draft) write(kind string, data []byte) (url string, err error) {
	d.written++
	name := path.Join(d.metadataFolder(d.table), fmt.Sprintf("%d-hourgate-%x-%d.%s.avro", d.snapshot.SequenceNumber, d.snapshot.SnapshotID, d.written, kind))
	if err := d.store.MkdirAll(path.Dir(name)); err != nil {
		return "", err
	}
	return d.url(name), store.WriteFile(d.store, name, data)
}

func (s *session) metadataFolder(m table.Metadata) string {
	folder, _ := s.nameOf(m.Location())
	return path.Join(folder, "metadata")
}

func (d *draft) summary() *table.Summary {
	summary := &table.Summary{Operation: table.OpOverwrite, Properties: iceberg.Properties{
		"hourgate.source": d.Source, "hourgate.hour": d.Hour.String(), "hourgate.revision": strconv.Itoa(d.Revision), "hourgate.action": string(d.Action),
	}}
	if len(d.added) == 0 {
		summary.Operation = table.OpDelete
	} else if len(d.deleted) == 0 {
		summary.Operation = table.OpAppend
	}
	parent := d.table.CurrentSnapshot()
	for _, figure := range []struct {
		name, deletedName string
		of                func(iceberg.DataFile) int64
	}{
		{"data-files", "deleted-data-files", func(iceberg.DataFile) int64 { return 1 }},
		{"records", "deleted-records", iceberg.DataFile.Count},
		{"files-size", "removed-files-size", iceberg.DataFile.FileSizeBytes},
		{name: "delete-files"}, {name: "position-deletes"}, {name: "equality-deletes"},
	} {
		var added, deleted, total int64
		if figure.of != nil {
			added, deleted = sum(d.added, figure.of), sum(d.deleted, figure.of)
			summary.Properties["added-"+figure.name], summary.Properties[figure.deletedName] = fmt.Sprint(added), fmt.Sprint(deleted)
		}
		var unknown error
		if parent != nil && parent.Summary != nil {
			total, unknown = strconv.ParseInt(parent.Summary.Properties["total-"+figure.name], 10, 64)
		}
		if unknown == nil {
			summary.Properties["total-"+figure.name] = fmt.Sprint(total + added - deleted)
		}
	}
	return summary
}

func sum(files []iceberg.DataFile, of func(iceberg.DataFile) int64) (total int64) {
	for _, f := range files {
		total += of(f)
	}
	return total
}
