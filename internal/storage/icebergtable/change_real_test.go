//go:build real

package icebergtable

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/iceberg-go/table"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
	protocol "github.com/hourgate/hourgate/internal/storage/iceberg"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/test/s3test"
)

func localRoot(t testing.TB) config.Storage { return config.Storage{Root: t.TempDir()} }

// meddled sends each of a request's steps, to the bucket or to the catalog, through a meddler.
func (w *world) meddled(r protocol.Request, meddle s3test.Meddler) protocol.Request {
	r.S3, r.Iceberg.Catalog = s3test.Through(w, config.Storage{Root: r.Root, S3: r.S3}, meddle).S3, catalogBehind(w, meddle)
	return r
}

// atEveryStep has revision 2 of an hour meet a mishap at each step in turn. Revisions 1 to 3 have 3, 30 and 300 rows.
// The successor, which the mishap calls, publishes revision 3 or withdraws the hour.
func atEveryStep(t *testing.T, mishap func(step, at int64, succeed func(), w http.ResponseWriter, r *http.Request, pass http.Handler)) {
	for _, ending := range []struct {
		action        protocol.Action
		rows, through string
	}{{protocol.Publish, "text/0:300 text/1:7", (h0 + 1).String()}, {protocol.Withdraw, "text/1:7", ""}} {
		for at, struck := int64(1), true; struck && !t.Failed(); at++ {
			w := newWorld(t, s3test.Real(t))
			w.do(protocol.Publish, "text", h0, 1, 2)
			w.do(protocol.Publish, "text", h0+1, 7)
			w.Iceberg.KeepSnapshots, w.Retry = time.Millisecond, true // So that expiry and sweep are among the steps.
			succeed := sync.OnceFunc(func() {
				if rows := w.rows(); rows != "text/0:3 text/1:7" && rows != "text/0:30 text/1:7" {
					t.Errorf("at step %d the table has %s", at, rows)
				}
				w.do(ending.action, "text", h0, 100, 200)
			})
			var count atomic.Int64
			_, _ = answer(t.Context(), w.meddled(w.request(protocol.Publish, "text", h0, 10, 20), func(rw http.ResponseWriter, r *http.Request, pass http.Handler) {
				mishap(count.Add(1), at, succeed, rw, r, pass)
			}))
			struck = count.Load() >= at
			succeed()
			w.expect(ending.rows, ending.through)
			w.do(protocol.Publish, "text", h0+1, 7)
			if w.expectNoLeftovers(); t.Failed() || !struck {
				t.Logf("the last run had the mishap at step %d, and then a %s", at, ending.action)
			}
			if !struck && at < 20 {
				t.Errorf("a commit has only %d steps", at-1)
			}
		}
	}
}

// A step that is refused is not tried again, so it stands for a process that is dead.
func refuse(w http.ResponseWriter) { w.WriteHeader(http.StatusForbidden) }

func TestRealACommitIsKilledAtEachStep(t *testing.T) {
	t.Parallel()
	atEveryStep(t, func(step, at int64, _ func(), w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if step > at {
			refuse(w)
		} else {
			pass.ServeHTTP(w, r)
		}
	})
}

func TestRealACommitLosesEachReply(t *testing.T) {
	t.Parallel()
	atEveryStep(t, func(step, at int64, _ func(), w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if step == at {
			pass.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		pass.ServeHTTP(w, r)
	})
}

func TestRealACommitIsPausedPastATakeOverAtEachStep(t *testing.T) {
	t.Parallel()
	atEveryStep(t, func(step, at int64, succeed func(), w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if step >= at {
			succeed()
		}
		pass.ServeHTTP(w, r)
	})
}

func TestRealACommitWhoseReplyIsLostSucceedsOnce(t *testing.T) {
	w := newWorld(t, s3test.Real(t))
	_, err := answer(t.Context(), w.meddled(w.request(protocol.Publish, "text", h0, 5), func(rw http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method == http.MethodPost && strings.HasPrefix(r.URL.Path, "/v1/") {
			pass.ServeHTTP(httptest.NewRecorder(), r)
			rw.WriteHeader(http.StatusGatewayTimeout)
			return
		}
		pass.ServeHTTP(rw, r)
	}))
	w.must(err)
	if w.expect("text/0:5", h0.String()); len(w.metadata().Snapshots()) != 1 {
		t.Errorf("it made %d snapshots", len(w.metadata().Snapshots()))
	}
}

func TestRealSourcesShareATableThatDoesNotGrow(t *testing.T) {
	w := newWorld(t, localRoot(t))
	w.Iceberg.KeepSnapshots = time.Millisecond
	var sources sync.WaitGroup
	for _, source := range []string{"api", "text", "upload"} {
		sources.Go(func() {
			for revision := range 12 {
				w.do(protocol.Publish, source, h0+hour.Hour(revision%3)*12, revision, 1)
			}
		})
	}
	sources.Wait()
	w.Retry = true
	w.do(protocol.Withdraw, "text", h0+12)
	w.expect("api/0:10 api/12:11 api/24:12 text/0:10 text/24:12 upload/0:10 upload/12:11 upload/24:12", h0.String())
	w.expectNoLeftovers()
	if m := w.metadata(); len(m.Snapshots()) > 2 || m.CurrentSnapshot().Summary.Properties["total-records"] != "88" {
		t.Errorf("the table has %d snapshots, and the last says %v", len(m.Snapshots()), m.CurrentSnapshot().Summary)
	}
}

func TestRealATaggedSnapshotKeepsItsFiles(t *testing.T) {
	w := newWorld(t, localRoot(t))
	w.Iceberg.KeepSnapshots = time.Millisecond
	w.do(protocol.Publish, "text", h0, 1)
	tagged := w.metadata().CurrentSnapshot().SnapshotID
	_, _, err := w.catalog.CommitTable(t.Context(), w.name, nil, []table.Update{table.NewSetSnapshotRefUpdate("audit", tagged, table.TagRef, 0, 0, 0)})
	w.must(err)
	for rows := range 3 {
		w.do(protocol.Publish, "text", h0, rows+2)
	}
	if w.expectNoLeftovers(); w.metadata().SnapshotByID(tagged) == nil {
		t.Error("the tagged snapshot has expired")
	}
}

func TestRealAPurgeDeletesEveryRevisionAtOnce(t *testing.T) {
	w := newWorld(t, localRoot(t))
	for _, h := range []hour.Hour{h0, h0, h0 + 2, h0 + 3} {
		w.do(protocol.Publish, "text", h, 4)
	}
	w.do(protocol.Publish, "upload", h0, 9)
	w.expect("text/0:4 text/2:4 text/3:4 upload/0:9", h0.String())
	paused := w.request(protocol.Publish, "text", h0+1, 4)
	// An expiry by another program can leave its compacted files behind.
	orphan := w.Iceberg.Folder() + "/data/source=text/hour_start=2026-03-01T02%3A00%3A00%2B00%3A00"
	w.must(errors.Join(w.store.MkdirAll(orphan), store.WriteFile(w.store, orphan+"/0.parquet", nil)))
	purge := w.request(protocol.Purge, "text", h0+2)
	purge.Since = h0
	_, err := answer(t.Context(), purge)
	w.must(err)
	if _, err := answer(t.Context(), paused); err == nil {
		t.Error("a purged hour was published")
	}
	w.expect("text/3:4 upload/0:9", (h0 + 3).String())
	if left := w.stored(w.Iceberg.Folder() + "/data"); len(left) != 2 {
		t.Errorf("these files are left: %q", left)
	}
}

func TestRealAPurgeOfOneHourSparesItsNeighbours(t *testing.T) {
	w := newWorld(t, localRoot(t))
	for h := range hour.Hour(3) {
		w.do(protocol.Publish, "text", h0+h, 4)
	}
	w.do(protocol.Purge, "text", h0+1)
	w.do(protocol.Publish, "text", h0, 5)
	w.expect("text/0:5 text/2:4", (h0 + 2).String())
}

func TestRealARenamedTableKeepsItsFiles(t *testing.T) {
	w := newWorld(t, localRoot(t))
	w.do(protocol.Publish, "text", h0, 4)
	_, err := w.catalog.RenameTable(t.Context(), w.name, []string{w.name[0], w.name[1] + "_backup"})
	w.must(err)
	w.do(protocol.Purge, "text", h0)
	if left := w.stored(w.Iceberg.Folder() + "/data"); len(left) != 1 {
		t.Errorf("the renamed table has the files %q", left)
	}
}

func TestRealFilesOfAnEarlierSchemaAreRefused(t *testing.T) {
	w := newWorld(t, localRoot(t))
	request := w.request(protocol.Publish, "text", h0, 1)
	w.must(w.catalog.DropTable(t.Context(), w.name))
	w.Columns = append([]protocol.Column{{Name: "m", Type: "BIGINT"}}, w.Columns...)
	_, err := w.prepare(t.Context())
	w.must(err)
	if _, err := answer(t.Context(), request); !strings.Contains(fmt.Sprint(err), "column n was dropped, renamed or made again") {
		t.Errorf("got %v", err)
	}
}
