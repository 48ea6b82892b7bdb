package refine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"
	"github.com/apache/arrow/go/v15/parquet/pqarrow"

	"github.com/hourgate/hourgate/internal/storage/store"
)

type object = map[string]any

// refined returns a job's rows by column name, and how many files hold them.
func refined(t *testing.T, job Job) (rows []object, files int) {
	t.Helper()
	entries, err := job.Store.List(job.Dir)
	check(t, err)
	for _, entry := range entries {
		data, err := store.ReadFile(job.Store, path.Join(job.Dir, entry.Name()))
		check(t, err)
		whole, err := pqarrow.ReadTable(t.Context(), bytes.NewReader(data), nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
		check(t, err)
		if path.Ext(entry.Name()) != ".parquet" || int(whole.NumCols()) != len(Schema(job.Table)) {
			t.Fatalf("%s has %v", entry.Name(), whole.Schema())
		}
		for records := array.NewTableReader(whole, 0); records.Next(); {
			all := array.RecordToStructArray(records.Record())
			for i := range all.Len() {
				rows = append(rows, goValue(t, all, i).(object))
			}
		}
	}
	return rows, len(entries)
}

// goValue gives an object for a map or a struct, and []any for an array.
func goValue(t *testing.T, values arrow.Array, i int) any {
	if values.IsNull(i) {
		return nil
	}
	switch values := values.(type) {
	case *array.Struct:
		members := object{}
		for j, field := range values.DataType().(*arrow.StructType).Fields() {
			members[field.Name] = goValue(t, values.Field(j), i)
		}
		return members
	case *array.Map:
		entries := object{}
		for j, end := values.ValueOffsets(i); j < end; j++ {
			key := goValue(t, values.Keys(), int(j)).(string)
			if _, again := entries[key]; again {
				t.Errorf("a map has the key %q twice", key)
			}
			entries[key] = goValue(t, values.Items(), int(j))
		}
		return entries
	case *array.List:
		list := []any{}
		for j, end := values.ValueOffsets(i); j < end; j++ {
			list = append(list, goValue(t, values.ListValues(), int(j)))
		}
		return list
	case *array.Timestamp:
		return values.Value(i).ToTime(arrow.Microsecond)
	default:
		return values.GetOneForMarshal(i)
	}
}

// request is an ordinary pageview with some keys changed.
func request(t testing.TB, changes object) string {
	t.Helper()
	record := object{
		"hostname": "cp1", "sequence": 1, "dt": "2026-03-01T14:00:00Z", "ip": "192.0.2.1", "http_status": "200",
		"uri_host": "en.wikipedia.org", "uri_path": "/wiki/Hour", "uri_query": "", "content_type": "text/html",
		"referer": "-", "x_analytics": "-", "user_agent": "Mozilla/5.0 (Windows NT 10.0; rv:140.0) Gecko/20100101 Firefox/140.0",
	}
	maps.Copy(record, changes)
	return asJSON(t, record)
}

func asJSON(t testing.TB, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	check(t, err)
	return string(text)
}

// example is a request, and what its row holds at some dotted paths.
type example struct {
	Name           string
	Record, Expect object
}

// expect runs the examples as one hour.
func expect(t *testing.T, properties map[string]string, base string, examples ...example) Result {
	t.Helper()
	var records []string
	for i, e := range examples {
		changes := object{"sequence": i}
		maps.Copy(changes, e.Record)
		records = append(records, request(t, changes))
	}
	job := newJob(t, 1, records...)
	job.Properties, job.Base = properties, base
	result, err := Run(t.Context(), job)
	check(t, err)
	rows, _ := refined(t, job)
	if len(rows) != len(examples) {
		t.Fatalf("%d rows for %d records", len(rows), len(examples))
	}
	for _, row := range rows {
		e := examples[row["sequence"].(int64)]
		for dotted, want := range e.Expect {
			var got any = row
			for step := range strings.SplitSeq(dotted, ".") {
				within, _ := got.(object)
				var found bool
				if got, found = within[step]; !found {
					got = fmt.Sprintf("(no %s)", step)
				}
			}
			if asJSON(t, got) != asJSON(t, want) {
				t.Errorf("%s %.200q: %s is %.200s, want %.200s", e.Name, e.Record, dotted, asJSON(t, got), asJSON(t, want))
			}
		}
	}
	return result
}
