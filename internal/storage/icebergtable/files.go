package icebergtable

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/store"
)

// newFile is a Parquet file that a job has written.
type newFile struct {
	iceberg.DataFile
	inWork, inTable string // Its names under the storage root.
	placed          bool
}

func (f *newFile) folder() string { return path.Dir(f.inTable) }

// dataFolder has a folder for each hour of a source. A file's name there begins with the number of its change.
func (s *session) dataFolder(m table.Metadata, source string) string {
	folder, _ := s.nameOf(m.Location())
	return path.Join(folder, "data", source)
}

// numberOf returns the number with which a file's name begins, or 0 if another program wrote it.
func numberOf(url string) int64 {
	text, _, ours := strings.Cut(path.Base(url), "-hourgate-")
	if number, err := strconv.ParseInt(text, 10, 64); ours && err == nil {
		return number
	}
	return 0
}

// describeWork reads the footers of the job's files, and leaves out one that has no row.
func (s *session) describeWork(m table.Metadata) (files []newFile, err error) {
	sizes, err := store.Sizes(s.store, s.Work)
	maps.DeleteFunc(sizes, func(name string, _ int64) bool { return path.Ext(name) != ".parquet" })
	if err != nil {
		return nil, err
	} else if len(sizes) == 0 {
		return nil, fmt.Errorf("the job's files are gone from %s", s.store.URL(s.Work))
	}
	names := slices.Sorted(maps.Keys(sizes))
	files = make([]newFile, len(names))
	err = store.InParallel(sizes, func(name string, size int64) (err error) {
		at, _ := slices.BinarySearch(names, name)
		f := &files[at]
		f.inWork = path.Join(s.Work, name)
		f.inTable = path.Join(s.dataFolder(m, s.Source), s.Hour.String(), fmt.Sprintf("%d-hourgate-%s", s.Number, name))
		if f.DataFile, err = s.describe(m, f, size); err != nil {
			return fmt.Errorf("%s: %w", s.store.URL(f.inWork), err)
		}
		return nil
	})
	return slices.DeleteFunc(files, func(f newFile) bool { return f.DataFile == nil }), err
}

func (s *session) describe(m table.Metadata, f *newFile, size int64) (iceberg.DataFile, error) {
	stored, err := s.store.Open(f.inWork)
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	parquet, err := file.NewParquetReader(stored)
	if err != nil || parquet.NumRows() == 0 {
		return nil, err
	}
	if err := requireFieldIDs(parquet.MetaData(), m.CurrentSchema()); err != nil {
		return nil, err
	}
	spec := m.PartitionSpec()
	return table.DataFileFromMetadata(table.DataFileArgs{
		Schema: m.CurrentSchema(), Spec: spec, Format: iceberg.ParquetFile, Metadata: parquet.MetaData(), Properties: m.Properties(),
		FilePath: s.url(f.inTable), FileSize: size, Content: iceberg.EntryContentData, PartitionValues: partitionOf(spec, s.Source, s.Hour),
	})
}

func partitionOf(spec iceberg.PartitionSpec, source string, h hour.Hour) map[int]any {
	return map[int]any{spec.Field(0).FieldID: source, spec.Field(1).FieldID: iceberg.Timestamp(h.Time().UnixMicro())}
}

// requireFieldIDs refuses a file that was written for another schema. Readers go by ids alone, and would take one
// column for another.
func requireFieldIDs(footer *metadata.FileMetaData, schema *iceberg.Schema) error {
	ids, levels := fieldIDs(schema), strings.NewReplacer(".key_value.", ".", ".list.element", ".element")
	for i := range footer.Schema.NumColumns() {
		column := footer.Schema.Column(i)
		if id, exists := ids[levels.Replace(column.Path())]; !exists || id != int(column.SchemaNode().FieldID()) {
			return fmt.Errorf("the table's column %s was dropped, renamed or made again while the job ran", column.ColumnPath()[0])
		}
	}
	return nil
}

// read parses one of the table's Avro files.
func read[T any](s *session, url string, parse func(io.Reader) (T, error)) (parsed T, err error) {
	name, inRoot := s.nameOf(url)
	if !inRoot {
		return parsed, fmt.Errorf("its file %s is not under storage.root", url)
	}
	data, err := store.ReadFile(s.store, name)
	if err != nil {
		return parsed, err
	}
	if parsed, err = parse(bytes.NewReader(data)); err != nil {
		return parsed, fmt.Errorf("read %s: %w: %w", url, store.ErrDamaged, err)
	}
	return parsed, nil
}

func (s *session) liveEntries(manifest iceberg.ManifestFile) ([]iceberg.ManifestEntry, error) {
	return read(s, manifest.FilePath(), func(r io.Reader) ([]iceberg.ManifestEntry, error) { return iceberg.ReadManifest(manifest, r, true) })
}
