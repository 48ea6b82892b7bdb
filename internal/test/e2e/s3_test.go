package e2e

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/test/s3test"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

// inBucket is the same deployment with its root in a bucket.
func (r *rig) inBucket(storage config.Storage) *rig {
	other := r.reaching(storage)
	var err error
	other.store, err = backend.Open(storage.Root, backend.WithLogin(nil, storage.S3))
	must(r, err)
	other.catalog.Store = other.store
	return other
}

// reaching changes only what instances and commands are told, so the test's own requests do not pass a proxy.
func (r *rig) reaching(storage config.Storage) *rig {
	other := *r
	other.root, other.storage = storage.Root, fmt.Sprintf(", s3: {endpoint: %q, path_style: true}", storage.S3.Endpoint)
	return &other
}

func TestARootCopiedToABucketCarriesOn(t *testing.T) { copiedToABucket(newRig(t, 2), s3test.Fake(t)) }

func copiedToABucket(r *rig, storage config.Storage) {
	seen := filepath.Join(r.TempDir(), "job")
	r.loaders(object{"name": "refine", "type": "refine"},
		object{"name": "own", "type": "command", "output": "own/${source}/${YEAR}${MONTH}${DAY}${HOUR}", "command": script(`{ cat "$HOURGATE_JOB"; env; } >"$1"`, seen)})
	r.source = `, checks: {rows: {sql: "SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM webrequest_sequence_stats WHERE hour = ${hour})"}}`
	daemon, hosts, values := r.firstHour()
	r.load("refine", h0, wire.LoadSucceeded, 1)
	r.load("own", h0, wire.LoadSucceeded, 1)
	daemon.stop()

	moved, local := r.inBucket(storage), r.TempDir()
	r.download(".", local)
	must(r, fs.WalkDir(os.DirFS(local), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(local, name))
		must(r, err)
		return store.WriteFile(moved.store, name, data)
	}))
	moved.says(0, "is valid", "config", "check", "--connect")
	daemon = moved.start()
	r.refusesToStart("lacks that id", moved.root)
	moved.send(values[800:]...)
	moved.good(h0+1, 360*len(hosts))
	moved.landedOnce(values[:2*360*len(hosts)])
	moved.says(0, "sound", "verify", "text", h0.String()+".."+(h0+1).String())
	moved.says(0, "is loaded", "wait", "text", (h0 + 1).String(), "--for", "refine")
	moved.load("own", h0+1, wire.LoadSucceeded, 1)

	moved.says(0, "Queued 1 hour", "rerun", "own", "text", h0.String())
	moved.load("own", h0, wire.LoadSucceeded, 2)
	job, err := os.ReadFile(seen)
	must(r, err)
	mentions(r.T, string(job), `"`+moved.store.URL(r.names.Raw(h0))+"/part.", "AWS_SECRET_ACCESS_KEY="+s3test.Secret, "AWS_ENDPOINT_URL_S3="+storage.S3.Endpoint)
	equal(r, "the job names the old root", strings.Contains(string(job), r.root+"/raw"), false)

	moved.rule("reject", h0)
	moved.load("refine", h0, wire.LoadWithdrawn, 1)
	equal(r, "flags of the rejected hour", [2]bool{moved.flagged(h0, "_GOOD"), moved.refined(h0)}, [2]bool{})
	moved.noEventRepeats()
	events, _ := moved.cli("events", "--from-start", "--json")
	equal(r, "the secret is in the log or an event", strings.Contains(daemon.log()+events, s3test.Secret), false)
}

func TestAQuietSourceAnOpenPageAndWaitDoNotListTheBucket(t *testing.T) {
	storage := s3test.Fake(t)
	var listings, statuses atomic.Int64
	r := newRig(t, 1).inBucket(storage).reaching(s3test.Through(t, storage, func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if s3test.Kind(r) == "LIST" {
			listings.Add(1)
		} else if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/status.json") {
			statuses.Add(1)
		}
		pass.ServeHTTP(w, r)
	}))
	r.source, r.extra = ", retention: 30d", "loaders: [{name: refine, type: refine}]"
	daemon, _, _ := r.firstHour()
	r.load("refine", h0, wire.LoadSucceeded, 1)
	waited := make(chan int, 1)
	go func() {
		_, code := r.cli("wait", "text", (h0 + 1).String(), "--timeout", "5m")
		waited <- code
	}()

	// The page's answers are fresh for 4 s, and wait reads the status every second.
	var listed, since int64
	testenv.Eventually(t, "the status is read 30 times with no listing between", func() bool {
		for _, route := range []string{"/metrics", "/api/v1/overview", "/api/v1/sources", "/api/v1/sources/text/hours", "/api/v1/sources/text/hours/" + h0.String()} {
			code, _ := daemon.get(route)
			equal(t, route, code, http.StatusOK)
		}
		if now := listings.Load(); now != listed {
			listed, since = now, statuses.Load()
		}
		return statuses.Load()-since >= 30
	})

	r.send(fleet{400, 400}.records(at(h0, 66).Add(40e9), at(h0, 122))...)
	equal(t, "wait's exit code", <-waited, 0)
	testenv.Eventually(t, "the page shows the next hour as loaded", func() bool {
		_, page := daemon.get("/api/v1/sources/text/hours?limit=1&before=" + (h0 + 2).String())
		return strings.Contains(page, `"hour":"`+(h0+1).String()+`"`) && strings.Contains(page, `"state":"succeeded"`)
	})
}

func TestRetentionAndACrashLeaveNothingInTheBucket(t *testing.T) {
	r := newRig(t, 1).inBucket(s3test.Fake(t))
	bucket := r.store.(store.Bucket)
	for _, name := range []string{r.names.Staging() + "/part." + r.topic + ".0.0.0000000000000000000.abcdefghij.json.gz", r.names.LoadWork() + "/crashed/part-0.parquet"} {
		_, err := bucket.Begin(name, []byte("the first part"))
		must(t, err)
	}
	r.source, r.extra = ", retention: 1h", "loaders: [{name: refine, type: refine}]"
	r.send(make(fleet, 2).records(at(h0, 0), at(h0, 62))...)
	r.start()
	testenv.Eventually(t, "the hour is purged, and no upload is unfinished", func() bool {
		m, _ := r.catalog.Latest(h0)
		uploads, err := bucket.Unfinished(".")
		return m != nil && !m.PurgedAt.IsZero() && len(r.segments("raw"))+len(r.segments("refined")) == 0 && !r.flagged(h0, "_GOOD") && err == nil && len(uploads) == 0
	})
}

func TestAStoreThatIgnoresConditionsIsRefused(t *testing.T) {
	newRig(t, 1).reaching(s3test.Through(t, s3test.Fake(t), func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		r.Header.Del("If-Match")
		pass.ServeHTTP(w, r)
	})).refusesToStart("despite If-Match")
}

func TestReplayIntoABucket(t *testing.T) {
	storage := s3test.Fake(t)
	r := newRig(t, 1).inBucket(storage)
	r.loaders(object{"name": "lake", "type": "refine", "iceberg": object{"catalog": "http://127.0.0.1:1", "table": "logs.requests"}})
	r.says(2, "hourgate run makes it", "sql", "SELECT 1")
	input := writeIn(t, t.TempDir(), "input.json", strings.Join(make(fleet, 2).records(at(h0, 0), at(h0, 60)), "\n"))
	r.says(0, "leaves the Iceberg table logs.requests alone", "replay", "--out", storage.Root, input)
	equal(t, "_GOOD, and the loader's files", fmt.Sprint(r.flagged(h0, "_GOOD"), len(r.segments("tables/lake"))), "true 1")
	r.says(2, "holds an earlier run", "replay", "--out", storage.Root, input)
	for _, command := range []string{"demo", "generate"} {
		r.says(2, "not a URL", command, "--out", storage.Root)
	}
}
