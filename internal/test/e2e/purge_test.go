package e2e

import (
	"bytes"
	"io"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/record/lines"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/test/s3test"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

// holding returns the files under a folder that hold a text, as they are or once decompressed.
func (r *rig) holding(dir, text string) (names []string) {
	entries, err := store.ListOrNone(r.store, dir)
	must(r, err)
	for _, e := range entries {
		name := path.Join(dir, e.Name())
		if e.IsDir() {
			names = append(names, r.holding(name, text)...)
			continue
		}
		data, err := store.ReadFile(r.store, name)
		must(r, store.UnlessAbsent(err))
		if reader, err := lines.Open(io.NopCloser(bytes.NewReader(data))); err == nil {
			for line, err := reader.Next(); err == nil; line, err = reader.Next() {
				data = append(slices.Clip(data), line...)
			}
			reader.Close()
		}
		if bytes.Contains(data, []byte(text)) {
			names = append(names, name)
		}
	}
	return names
}

func TestPurgeLeavesNoRecord(t *testing.T)          { purge(newRig(t, 1)) }
func TestPurgeLeavesNoRecordInABucket(t *testing.T) { purge(newRig(t, 1).inBucket(s3test.Fake(t))) }

func purge(r *rig) {
	const secret = "/login?password=hunter2"
	doomed := hour.Span{First: h0 + 1, Last: h0 + 2}
	leak := func(h hour.Hour, sequence uint64) string {
		return strings.Replace(record(7, sequence, at(h, 30).Format("2006-01-02T15:04:05")), "/wiki/Private", secret, 1)
	}
	hosts := make(fleet, 1)
	values := hosts.records(at(h0, 0), at(h0+3, 62))
	for i := 360; i < 3*360; i++ {
		values[i] = strings.Replace(values[i], "/wiki/Private", secret, 1)
	}
	// The job prints a record, and fails once, so that its log and its receipt both hold one.
	noisy := script(`case $2 in "$3") echo "$4"; test -e "$5" || { touch "$5"; exit 1; };; esac`, "", "${YEAR}-${MONTH}-${DAY}T${HOUR}", doomed.First.String(), secret, r.TempDir()+"/failed")
	r.loaders(object{"name": "refine", "type": "refine"}, object{"name": "noisy", "type": "command", "command": noisy, "retries": 0},
		object{"name": "copy", "type": "refine", "output": "copy/${YEAR}-${MONTH}-${DAY}T${HOUR}"})
	r.source, r.readiness = ", commit: {age: 200ms}", "{idle_after: 1s, revise_after: 1h, reopen_window: 1h}"
	r.send(slices.Insert(values, 500, "not JSON "+secret)...)
	daemon := r.start()
	for _, loader := range []string{"refine", "copy"} {
		r.says(0, "is loaded", "wait", "text", hour.Span{First: h0, Last: h0 + 3}.String(), "--for", loader, "--timeout", "1m")
	}
	r.load("noisy", doomed.First, wire.LoadFailed, 1)
	r.send(leak(doomed.First, 0)) // Too late: a later hour lists it in quarantine.
	r.send(hosts.records(at(h0+3, 62), at(h0+4, 62))...)
	r.good(h0+4, 360)
	r.send(leak(doomed.Last, 1)) // No hour lists this one yet.
	testenv.Eventually(r, "both records are in quarantine", func() bool { return len(r.holding("quarantine", secret)) == 2 })
	daemon.stop()

	r.loaders(object{"name": "refine", "type": "refine"}, object{"name": "noisy", "type": "command", "command": []string{"true"}})
	r.readiness = "{idle_after: 1s, revise_after: 1h}"
	daemon = r.start()
	r.send(leak(doomed.Last, 2)) // It waits in staging.
	r.statusWhen("the late record waits", func(s *wire.Status) bool { return len(s.Revising) == 1 })
	for _, place := range []string{"raw/", "quarantine/", "/staging/", "/logs/", "/receipts/"} {
		equal(r, "a record is in "+place, slices.ContainsFunc(r.holding(".", secret), func(name string) bool { return strings.Contains(name, place) }), true)
	}

	r.says(0, "Would purge 721 records of text in 2 hours", "purge", "text", doomed.String(), "--dry-run")
	r.says(2, "add --yes", "purge", "text", doomed.String(), "--reason", "passwords")
	equal(r, "good before the purge", r.flagged(doomed.First, "_GOOD"), true)
	out, code := r.cli("purge", "text", doomed.String(), "--reason", "passwords", "--yes")
	equal(r, "exit of: "+out, code, 0)
	for _, text := range []string{"Also purged 2 records", "Kafka keeps the records in " + r.topic, "loader noisy has no output"} {
		mentions(r.T, out, text)
	}
	gone := func() {
		r.Helper()
		equal(r, "files with the secret", strings.Join(r.holding(".", secret), " "), "")
		for h := range doomed.All() { // Parquet and malformed messages are encoded, so a search would miss them.
			for _, dir := range []string{r.names.Raw(h), r.names.Quarantine(h), r.names.InTable(layout.RefinedTable, h), "copy/" + h.String()} {
				equal(r, "files in "+dir, len(r.segments(dir)), 0)
			}
		}
	}
	gone()
	r.says(0, "passwords", "status", "text", doomed.First.String())
	equal(r, "the hours beside them stay", r.refined(h0) && r.refined(h0+3) && len(r.segments("copy")) >= 2, true)

	// With one host, a late record takes the partition's time back. What follows it is not the purged hour's.
	timeless := record(0, 9999, "-")
	r.send(strings.Replace(leak(doomed.First, 3), "cp7", "cp0", 1), timeless, "cut sho")
	r.statusWhen("the other two are in quarantine", func(s *wire.Status) bool { return s.TooLate == 2 })
	testenv.Eventually(r, "the late record is counted", func() bool { return daemon.metric("hourgate_dropped_records_total") == 1 })
	testenv.Eventually(r, "the record with no time is kept", func() bool { return len(r.holding("quarantine", timeless)) == 1 })
	gone()
	daemon.kill()
	r.send(append([]string{leak(doomed.Last, 4)}, hosts.records(at(h0+4, 62), at(h0+5, 62))...)...)
	r.start()
	r.says(0, "is loaded", "wait", "text", (h0 + 5).String(), "--for", "refine", "--timeout", "1m")
	gone()
	r.says(0, doomed.Last.String()+": purged", "verify", "text", hour.Span{First: h0, Last: h0 + 5}.String())
	r.says(2, "has purged hour", "recheck", "text", doomed.First.String(), "--reason", "test")
	r.says(1, "was purged by", "wait", "text", doomed.String())
}
