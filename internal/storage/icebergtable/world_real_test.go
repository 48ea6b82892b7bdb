//go:build real

package icebergtable

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/backend"
	protocol "github.com/hourgate/hourgate/internal/storage/iceberg"
	"github.com/hourgate/hourgate/internal/storage/output"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/test/s3test"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

// world is a table of its own in the real catalog, with the one column n, and a loader played by the test.
type world struct {
	testing.TB
	*session
	ids     map[string]int
	changes atomic.Int64
}

func newWorld(t testing.TB, storage config.Storage) *world {
	w := &world{TB: t}
	root, err := backend.Open(storage.Root, backend.WithLogin(nil, storage.S3))
	w.must(err)
	w.must(store.MakeEmpty(root, "work"))
	w.session, err = open(t.Context(), protocol.Request{
		Iceberg: config.Iceberg{Catalog: testenv.Iceberg(t), Table: "tests.t" + strings.ToLower(rand.Text()), KeepSnapshots: time.Hour},
		Columns: []protocol.Column{{Name: "n", Type: "BIGINT"}}, Root: storage.Root, S3: storage.S3, Source: "text", First: h0,
	})
	w.must(err)
	w.ids, err = w.prepare(t.Context())
	w.must(err)
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// request is the source's next change. To publish, it first writes one file for each of the numbers of rows.
func (w *world) request(action protocol.Action, source string, h hour.Hour, rows ...int) protocol.Request {
	r := w.Request
	r.Action, r.Source, r.Since, r.Work = action, source, h, "work/"+rand.Text()
	r.Change = output.Change{Hour: h, Revision: 1, Number: w.changes.Add(1), Retry: w.Retry}
	w.must(w.store.MkdirAll(r.Work))
	for i, count := range rows {
		var data bytes.Buffer
		column := schema.NewInt64Node("n", parquet.Repetitions.Optional, int32(w.ids["n"]))
		writer := file.NewParquetWriter(&data, schema.MustGroup(schema.NewGroupNode("schema", parquet.Repetitions.Required, schema.FieldList{column}, -1)))
		group, err := writer.AppendRowGroupChecked()
		w.must(err)
		chunk, err := group.NextColumn()
		w.must(err)
		_, err = chunk.(*file.Int64ColumnChunkWriter).WriteBatch(make([]int64, count), slices.Repeat([]int16{1}, count), nil)
		w.must(err)
		w.must(writer.Close())
		w.must(store.WriteFile(w.store, fmt.Sprintf("%s/part-%d.parquet", r.Work, i), data.Bytes()))
	}
	return r
}

func (w *world) do(action protocol.Action, source string, h hour.Hour, rows ...int) {
	w.Helper()
	if reply, err := answer(w.Context(), w.request(action, source, h, rows...)); err != nil || reply.Warning != "" {
		w.Errorf("%s %s of %s: %v %s", action, h, source, err, reply.Warning)
	}
}

func (w *world) metadata() table.Metadata {
	t, err := w.catalog.LoadTable(w.Context(), w.name)
	w.must(err)
	return t.Metadata()
}

// walk visits every file that a snapshot lists, with nil for its manifests and their list.
func (w *world) walk(snapshot *table.Snapshot, visit func(name string, f iceberg.DataFile)) {
	list, err := read(w.session, snapshot.ManifestList, iceberg.ReadManifestList)
	w.must(err)
	visit(w.key(snapshot.ManifestList), nil)
	for _, manifest := range list {
		entries, err := w.liveEntries(manifest)
		w.must(err)
		visit(w.key(manifest.FilePath()), nil)
		for _, e := range entries {
			visit(w.key(e.DataFile().FilePath()), e.DataFile())
		}
	}
}

// rows counts those that a reader would see, as in "text/0:20 text/1:5" with hours from h0. Every file must exist.
func (w *world) rows() string {
	m, counts := w.metadata(), map[string]int64{}
	if m.CurrentSnapshot() != nil {
		w.walk(m.CurrentSnapshot(), func(name string, f iceberg.DataFile) {
			if f != nil {
				_, err := w.store.Stat(name)
				w.must(err)
				source, h := partition(m, f)
				counts[fmt.Sprintf("%s/%d", source, h-h0)] += f.Count()
			}
		})
	}
	var all []string
	for _, hour := range slices.Sorted(maps.Keys(counts)) {
		all = append(all, fmt.Sprint(hour, ":", counts[hour]))
	}
	return strings.Join(all, " ")
}

func (w *world) expect(rows, goodThrough string) {
	w.Helper()
	if got, through := w.rows(), w.metadata().Properties()["hourgate.good-through.text"]; got != rows || through != goodThrough {
		w.Errorf("the table has %q and is good through %q, want %q and %q", got, through, rows, goodThrough)
	}
}

// stored lists the table's folder, less the catalog's own files.
func (w *world) stored(dir string) (names []string) {
	entries, err := store.ListOrNone(w.store, dir)
	w.must(err)
	for _, e := range entries {
		if name := path.Join(dir, e.Name()); e.IsDir() {
			names = append(names, w.stored(name)...)
		} else if !strings.Contains(name, ".metadata.json") {
			names = append(names, name)
		}
	}
	return names
}

// expectNoLeftovers holds the folder against the files that the snapshots list.
func (w *world) expectNoLeftovers() {
	w.Helper()
	listed := map[string]bool{}
	for _, snapshot := range w.metadata().Snapshots() {
		w.walk(&snapshot, func(name string, _ iceberg.DataFile) { listed[name] = true })
	}
	if got, want := slices.Sorted(slices.Values(w.stored(w.Iceberg.Folder()))), slices.Sorted(maps.Keys(listed)); !slices.Equal(got, want) {
		w.Errorf("the folder has\n%s\nand the snapshots list\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// catalogBehind returns the catalog's address behind a proxy.
func catalogBehind(t testing.TB, meddle s3test.Meddler) string {
	target, err := url.Parse(testenv.Iceberg(t))
	if err != nil {
		t.Fatal(err)
	}
	pass := httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { meddle(w, r, pass) }))
	t.Cleanup(server.Close)
	return server.URL
}
