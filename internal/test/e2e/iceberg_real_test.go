//go:build real

package e2e

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

func newLocalRig(t *testing.T, partitions int32) *rig {
	t.Parallel()
	return rigOn(t, testenv.Kafka(t), t.TempDir(), partitions)
}

func TestRealIcebergOnS3(t *testing.T)   { icebergStory(newLake(newBucketRig(t, 2))) }
func TestRealIcebergOnHDFS(t *testing.T) { icebergStory(newLake(newRealRig(t, 2))) }

func icebergStory(l *lake) {
	l.source = ", commit: {age: 200ms}"
	l.loaders(l.refine(nil))
	l.says(0, "is valid", "config", "check", "--connect")
	values := make(fleet, 2).records(at(h0, 0), at(h0, 182))
	late := slices.Clone(values[900:903])
	l.send(slices.Delete(values, 900, 903)...)
	l.readiness = "{idle_after: 1s, revise_after: 1s, max_wait: 1m}"
	l.start()
	for i := range hour.Hour(3) {
		l.load("refine", h0+i, wire.LoadSucceeded, 1)
	}
	l.holds(map[hour.Hour]int{h0: 720, h0 + 1: 717, h0 + 2: 720}, (h0 + 2).String())
	equal(l, "nested columns", l.sql("SELECT count(user_agent_map['os_family']), count(tags), count(normalized_host) FROM TABLE"), "2157:2157:2157")

	l.send(late[0])
	l.load("refine", h0+1, wire.LoadSucceeded, 2)
	l.holds(map[hour.Hour]int{h0: 720, h0 + 1: 718, h0 + 2: 720}, (h0 + 2).String())
	start, end := at(h0+1, 0).Format("'2006-01-02T15:04:05+00:00'"), at(h0+2, 0).Format("'2006-01-02T15:04:05+00:00'")
	for _, filter := range []string{"hour_start = " + start, "ts >= " + start + " AND ts < " + end} { // The second needs the column's bounds.
		s := l.scan(filter)
		if len(s.Files) != 1 || !strings.Contains(s.Files[0], (h0+1).String()) || s.Rows[h0+1] != 718 {
			l.Errorf("%s reads %q, with the rows %v", filter, s.Files, s.Rows)
		}
		equal(l, "the summary", s.Summary["hourgate.source"]+" "+s.Summary["hourgate.hour"]+" "+s.Summary["hourgate.revision"], "text "+(h0+1).String()+" 2")
	}
	// Spark could not answer if it opened the first hour's file.
	first := l.segments("iceberg/logs/" + l.name + "/data/text/" + h0.String())[0]
	kept := l.read(first)
	must(l, l.store.RemoveAll(first))
	equal(l, "Spark's rows of one hour", l.sql("SELECT count(DISTINCT hostname, sequence) FROM TABLE WHERE hour_start = TIMESTAMP "+start), "718")
	must(l, store.WriteFile(l.store, first, []byte(kept)))

	l.rule("reject", h0+1)
	l.load("refine", h0+1, wire.LoadWithdrawn, 2)
	l.holds(map[hour.Hour]int{h0: 720, h0 + 2: 720}, h0.String())
	equal(l, "good-through in SQL", l.sql("SHOW TBLPROPERTIES TABLE ('hourgate.good-through.text')"), "hourgate.good-through.text:"+h0.String())
	l.rule("accept", h0+1)
	l.load("refine", h0+1, wire.LoadSucceeded, 3)
	equal(l, "snapshots", l.sql("SELECT count(*) FROM TABLE.snapshots"), "6")

	rewritten := l.sql("CALL lake.system.rewrite_data_files(table => 'TABLE', options => map('rewrite-all', 'true'))")
	equal(l, "files rewritten, and added", rewritten[:4], "3:3:")
	l.sql("CALL lake.system.rewrite_manifests('TABLE')")
	l.sql("CALL lake.system.expire_snapshots(table => 'TABLE', older_than => TIMESTAMP '2200-01-01', retain_last => 1)")
	equal(l, "snapshots after Spark's expiry", l.sql("SELECT count(*) FROM TABLE.snapshots"), "1")
	l.send(late[1:]...)
	l.load("refine", h0+1, wire.LoadSucceeded, 4)
	l.holds(map[hour.Hour]int{h0: 720, h0 + 1: 720, h0 + 2: 720}, (h0 + 2).String())
}

func TestRealIcebergReaderCountsOneWholeRevision(t *testing.T) {
	l := newLake(newLocalRig(t, 1))
	// The wait before a revision doubles with each of the same hour, so the 50 are spread over five.
	const hours, revisions, each = 5, 10, 3
	l.settings["keep_snapshots"] = "10s"
	l.loaders(l.refine(nil))
	l.readiness, l.source = "{idle_after: 1s, revise_after: 1ms, max_wait: 1m}", ", commit: {age: 50ms}, checks: {loss: false}"
	values := make(fleet, 2).records(at(h0, 0), at(h0+hours, 2))
	var late []string
	for i := hours - 1; i >= 0; i-- {
		from := 720*i + 100
		late = slices.Concat(values[from:from+revisions*each], late)
		values = slices.Delete(values, from, from+revisions*each)
	}
	l.send(values...)
	l.start()
	rows, polls := map[hour.Hour]int{}, 0
	for h := h0; h < h0+hours; h++ {
		l.load("refine", h, wire.LoadSucceeded, 1)
		rows[h] = 720 - revisions*each
	}

	for i := range hours * revisions {
		before := maps.Clone(rows)
		rows[h0+hour.Hour(i/revisions)] += each
		l.send(late[i*each:][:each]...)
		testenv.Eventually(t, "the reader sees the next revision", func() bool {
			s := l.scan("true")
			if polls++; !s.Distinct || !maps.Equal(s.Rows, before) && !maps.Equal(s.Rows, rows) {
				t.Fatalf("the reader counted %v between %v and %v; distinct: %t", s.Rows, before, rows, s.Distinct)
			}
			return maps.Equal(s.Rows, rows)
		})
	}
	t.Logf("%d polls; %d files are left", polls, len(l.segments("iceberg/logs/"+l.name+"/data")))
}

func TestRealIcebergOwnColumnsOnSparkAndRetention(t *testing.T) {
	l := newLake(newLocalRig(t, 2))
	columns := []object{{"name": "hostname", "type": "string"}, {"name": "sequence", "type": "bigint"}, {"name": "dt", "type": "timestamp"}}
	onSpark := object{"columns": columns, "env": sparkOnS3(t), "command": []string{testenv.Spark(t) + "/spark-submit"}, "properties": object{"spark.hourgate.share.records": "1"}}
	l.loaders(l.refine(onSpark))
	values := make(fleet, 2).records(at(h0, 0), at(h0, 122))
	l.send(values[:800]...)
	daemon := l.start()
	l.load("refine", h0, wire.LoadSucceeded, 1)
	daemon.stop()

	l.loaders(l.refine(object{"columns": []object{{"name": "sequence", "type": "string"}}}))
	l.says(2, "its column sequence is a long, and Iceberg cannot change that to a string", "config", "check", "--connect")
	l.loaders(l.refine(object{"columns": append([]object{{"name": "agent", "from": "user_agent", "type": "user_agent"}, {"name": "Path", "from": "uri_path", "type": "string"}}, columns...)}))
	l.says(0, "is valid", "config", "check", "--connect")
	daemon = l.start()
	l.send(values[800:]...)
	l.load("refine", h0+1, wire.LoadSucceeded, 1)
	l.holds(map[hour.Hour]int{h0: 720, h0 + 1: 720}, (h0 + 1).String())
	equal(t, "the new columns", l.sql("SELECT count(Path), max(Path), count(agent['os_family']) FROM TABLE"), "720:/wiki/Private:720")
	l.sql("CALL lake.system.rewrite_data_files(table => 'TABLE', options => map('rewrite-all', 'true'))")
	daemon.stop()

	l.source = ", retention: 1h"
	l.start()
	testenv.Eventually(t, "no Parquet file is left", func() bool {
		return !slices.ContainsFunc(l.segments("iceberg"), func(name string) bool { return strings.HasSuffix(name, ".parquet") })
	})
	l.holds(map[hour.Hour]int{}, (h0 + 1).String())
}

func TestRealIcebergCatalogIsDown(t *testing.T) {
	l := newLake(newLocalRig(t, 1))
	catalog, err := url.Parse(testenv.Iceberg(t))
	must(t, err)
	var up atomic.Bool
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !up.Load() {
			panic(http.ErrAbortHandler)
		}
		httputil.NewSingleHostReverseProxy(catalog).ServeHTTP(w, r)
	}))
	defer proxy.Close()
	l.settings["catalog"] = proxy.URL
	l.loaders(l.refine(object{"retries": 3}), object{"name": "folder", "type": "refine"})
	l.says(2, "cannot reach the catalog", "config", "check", "--connect")
	values := make(fleet, 2).records(at(h0, 0), at(h0, 122))
	l.send(values[:800]...)
	daemon := l.start()
	mentions(t, l.load("refine", h0, wire.LoadRetrying, 1).Error, "cannot reach the catalog")
	up.Store(true)
	l.load("refine", h0, wire.LoadSucceeded, 2)

	up.Store(false)
	l.rule("reject", h0)
	daemon.awaitProblem("loader refine cannot withdraw the bad hour " + h0.String())
	l.send(values[800:]...)
	l.load("folder", h0, wire.LoadWithdrawn, 1)
	l.load("folder", h0+1, wire.LoadSucceeded, 1)
	up.Store(true)
	l.load("refine", h0, wire.LoadWithdrawn, 2)
	daemon.awaitReadyz()
	equal(t, "rows of the rejected hour", l.scan("true").Rows[h0], 0)
}

func TestRealIcebergTableFollowsEditsOfItsLoader(t *testing.T) {
	l := newLake(newLocalRig(t, 1))
	l.loaders(l.refine(nil))
	values := make(fleet, 2).records(at(h0, 0), at(h0, 302))
	l.send(values[:2184]...)
	daemon := l.start()
	for h := range hour.Hour(3) {
		l.load("refine", h0+h, wire.LoadSucceeded, 1)
	}
	daemon.stop()

	l.loaders(object{"name": "refine", "type": "refine"})
	daemon = l.start()
	l.send(values[2184:2904]...)
	l.load("refine", h0+3, wire.LoadSucceeded, 1)
	l.rule("reject", h0+2)
	l.load("refine", h0+2, wire.LoadWithdrawn, 1)
	daemon.stop()

	l.loaders(l.refine(nil))
	daemon = l.start()
	for _, h := range []hour.Hour{h0, h0 + 1, h0 + 3} {
		l.says(0, "is loaded", "wait", "text", h.String(), "--for", "refine", "--timeout", "1m")
	}
	l.load("refine", h0+3, wire.LoadSucceeded, 2)
	l.holds(map[hour.Hour]int{h0: 720, h0 + 1: 720, h0 + 3: 720}, (h0 + 1).String())
	daemon.stop()

	l.loaders(l.refine(object{"name": "renamed"}))
	l.start()
	l.send(values[2904:]...)
	l.load("renamed", h0+4, wire.LoadSucceeded, 1)
	l.rule("reject", h0+1)
	testenv.Eventually(t, "the hour is withdrawn", func() bool {
		receipt, _ := l.catalog.Receipt("renamed", h0+1)
		return receipt != nil && receipt.State == wire.LoadWithdrawn
	})
	l.says(0, "Purged", "purge", "text", (h0 + 3).String(), "--reason", "test", "--yes")
	l.holds(map[hour.Hour]int{h0: 720, h0 + 4: 720}, h0.String())
	equal(t, "files of the purged hour", len(l.segments("iceberg/logs/"+l.name+"/data/text/"+(h0+3).String())), 0)
}
