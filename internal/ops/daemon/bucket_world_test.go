package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/record/recount"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/storage/table"
	"github.com/hourgate/hourgate/internal/test/s3test"
	"github.com/hourgate/hourgate/internal/wire"
	"github.com/hourgate/hourgate/sinks"
)

// A loader's job is this very program.
func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != "launch" {
		os.Exit(m.Run())
	}
	if err := sinks.Launch(context.Background()); err != nil {
		panic(err)
	}
}

// bucketWorld is a world whose root is in a bucket, and which refines its hour.
type bucketWorld struct {
	*world
	// everyone meddles in the requests of all instances, once they have started.
	everyone s3test.Meddler
}

func newBucketWorld(t *testing.T, storage config.Storage, everyone s3test.Meddler) *bucketWorld {
	refine := config.DefaultLoader("refine", config.Refine)
	refine.Columns = []config.Column{{Name: "sequence", Type: "bigint"}}
	return &bucketWorld{everyone: everyone, world: newWorld(t, func(c *config.Config) { c.Storage, c.Loaders = storage, []config.Loader{refine} })}
}

// instance starts one whose later requests pass through a meddler.
func (w *bucketWorld) instance(meddle s3test.Meddler) (run func() error) {
	cfg, started := *w.config, make(chan struct{})
	cfg.Storage = s3test.Through(w, cfg.Storage, func(rw http.ResponseWriter, r *http.Request, pass http.Handler) {
		select {
		case <-started:
			meddle(rw, r, http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) { w.everyone(rw, r, pass) }))
		default:
			pass.ServeHTTP(rw, r)
		}
	})
	d, err := Open(w.Context(), &cfg, slog.New(slog.DiscardHandler))
	w.must(err)
	close(started)
	return func() error {
		defer d.Close()
		return d.Replay(w.Context(), func(string) {})
	}
}

func leaveAlone(w http.ResponseWriter, r *http.Request, pass http.Handler) { pass.ServeHTTP(w, r) }

// catchUp has a new instance do all that there is to do.
func (w *bucketWorld) catchUp() { w.must(w.instance(leaveAlone)()) }

func (w *bucketWorld) reject() {
	command := wire.Command{ID: "reject", Hour: theHour, Cause: wire.Cause{Kind: wire.Reject, By: "ops", Reason: "a test"}}
	w.must(w.kafka.Tell(w.Context(), w.Names.CommitsTopic(), &wire.Message{Command: &command}))
}

// wrongs lists what a reader could be misled by, at a moment when no instance is at work but a deposed one.
// Unless all is mended, a flag may be missing.
func (w *bucketWorld) wrongs(mended bool) (wrongs []string) {
	wrong := func(format string, args ...any) { wrongs = append(wrongs, fmt.Sprintf(format, args...)) }
	m, err := w.Latest(theHour)
	if m == nil {
		return []string{fmt.Sprint("no manifest: ", err)}
	}
	raw, refined := w.files(w.Names.Raw(theHour)), w.files(w.Names.Output(&w.config.Loaders[0], theHour))
	_, good := raw["_GOOD"]
	if checked, err := store.Load[struct{ Revision int }](w.Store, w.Names.Raw(theHour)+"/_CHECKED"); err != nil || checked == nil && mended || checked != nil && checked.Revision != m.Revision {
		wrong("_CHECKED of revision %d is %+v: %v", m.Revision, checked, err)
	}
	_, success := refined[layout.Success]
	if (good || success) && !m.IsGood() || mended && m.IsGood() && (!good || !success) {
		receipt, _ := w.Receipt("refine", theHour)
		wrong("revision %d is %s; _GOOD stands: %t; _SUCCESS stands: %t; the receipt is %+v", m.Revision, m.Verdict(), good, success, receipt)
	}
	var lines, rows []string
	for _, f := range slices.Concat(m.Files, m.Quarantine) {
		delete(raw, path.Base(f.Name))
		if read, err := recount.Read(w.Context(), w.Store, f, func(line []byte) { lines = append(lines, string(line)) }); err != nil || read.Differs != "" {
			wrong("%s %s: %v", f.Name, read.Differs, err)
		}
	}
	if slices.Sort(lines); len(lines) != w.sent || len(slices.Compact(lines)) != w.sent || slices.ContainsFunc(slices.Collect(maps.Keys(raw)), layout.IsData) {
		wrong("of %d messages, the manifest's files hold %d; the folder also has %v", w.sent, len(lines), raw)
	}
	for name := range refined {
		if success && layout.IsData(name) {
			data, err := store.ReadFile(w.Store, path.Join(w.Names.Output(&w.config.Loaders[0], theHour), name))
			contents, tableErr := table.Read(data)
			if err != nil || tableErr != nil {
				return append(wrongs, fmt.Sprint(name, err, tableErr))
			}
			for _, row := range contents.Rows {
				rows = append(rows, fmt.Sprint(row))
			}
		}
	}
	if slices.Sort(rows); success && (int64(len(rows)) != m.Stats.CountActual || len(slices.Compact(rows)) != len(rows)) {
		wrong("_SUCCESS stands beside %d rows, and the hour has %d", len(rows), m.Stats.CountActual)
	}
	return wrongs
}

func (w *bucketWorld) files(dir string) map[string]int64 {
	sizes, err := store.Sizes(w.Store, dir)
	if err != nil {
		w.Error(err)
	}
	return sizes
}

// ownerStamp may change: an instance that was held before its claim becomes the rightful owner when it goes on.
var ownerStamp = regexp.MustCompile(`"owner":\d+`)

// settled is what a deposed instance must leave as it is: the events, the documents and the journals.
func (w *bucketWorld) settled() (all []string) {
	w.must(w.readEvents())
	for _, e := range w.events {
		all = append(all, e.ID)
	}
	tree, err := w.Store.(store.Bucket).Tree(".")
	w.must(err)
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		if slices.ContainsFunc([]string{"stats/", "/manifests/", "/gaps/", "/receipts/", "checkpoint", "journal", "cursors"}, func(part string) bool { return strings.Contains(name, part) }) {
			data, err := store.ReadFile(w.Store, name)
			w.must(err)
			all = append(all, fmt.Sprintf("%s %q", name, ownerStamp.ReplaceAll(data, nil)))
		}
	}
	return all
}

// wrongEvents lists those that come twice or out of order, and the revisions that lack one.
func (w *bucketWorld) wrongEvents() (wrongs []string) {
	w.must(w.readEvents())
	seen, ofGate := map[string]bool{}, 0
	for _, e := range w.events {
		if e.Data.Loader == "" {
			ofGate++
		}
		if seen[e.ID] || e.Data.Loader == "" && e.Data.Revision != (ofGate+1)/2 {
			wrongs = append(wrongs, "event "+e.ID+" is repeated or out of order")
		}
		seen[e.ID] = true
	}
	if revision, _ := w.LatestRevision(theHour); ofGate != 2*revision {
		wrongs = append(wrongs, fmt.Sprintf("%d revisions have %d events", revision, ofGate))
	}
	return wrongs
}
