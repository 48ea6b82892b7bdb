package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"hash/crc32"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/wire"
)

func TestVerifyLive(t *testing.T) { verifyLive(newRig(t, 2)) }

// verifyLive leaves three hours published, whose commits span hours, and part of a fourth in staging.
func verifyLive(r *rig) {
	values := make(fleet, 2).records(at(h0, 0), at(h0, 182))
	odd := []string{
		"not JSON", values[5], record(7, 0, "-"), record(7, 1, time.Now().Add(time.Hour).Format(time.RFC3339)),
		`{"hostname":"cp0","sequence":0,"http_method":"<BADREQ>"}`, record(8, 0, "1999-01-01T00:00:00Z"),
	}
	r.send(slices.Concat(values[:100], odd, values[100:200], values[202:800])...)
	daemon := r.start()
	r.verdict(h0, 1)
	r.send(slices.Concat(values[800:1500], values[200:202], values[1500:])...)
	for late := false; !late && !r.Failed(); {
		m, _ := r.catalog.Latest(h0)
		late = m != nil && m.Revision > 1 && m.Stats.CountMissing == 0 && r.flagged(h0+2, "_CHECKED")
		r.says(0, "sound", "verify", "text", h0.String())
	}
	out, code := r.cli("verify", "text", fmt.Sprintf("%s..%s", h0, h0+2), "--json")
	if code != 0 || strings.Count(out, `"state":"sound"`) != 3 || strings.Count(out, `"problems":[]`) != 3 {
		r.Errorf("exit %d: %s", code, out)
	}
	r.rule("recheck", h0) // The checkpoint repeats the last manifest, which must not be one that is damaged below.
	daemon.stop()
}

// damage is a copy of a storage root, with the latest manifest of its second hour.
type damage struct {
	*rig
	*wire.Manifest
}

func (d damage) write(name string, data []byte) {
	must(d, os.MkdirAll(filepath.Join(d.root, path.Dir(name)), 0o700))
	must(d, os.WriteFile(filepath.Join(d.root, name), data, 0o600))
}

func (d damage) read(name string) []byte {
	data, err := os.ReadFile(filepath.Join(d.root, name))
	must(d, err)
	return data
}

func (d damage) remove(name string)     { must(d, os.RemoveAll(filepath.Join(d.root, name))) }
func (d damage) raw(name string) string { return path.Join(d.names.Raw(d.Hour), name) }

// forge adds a line to a segment, and makes the manifest's entry agree.
func (d damage) forge(line string) {
	f := &d.Files[0]
	data := bytes.NewBuffer(d.read(f.Name))
	w := gzip.NewWriter(data)
	fmt.Fprintln(w, line)
	must(d, w.Close())
	d.write(f.Name, data.Bytes())
	f.Records, f.Bytes = f.Records+1, int64(data.Len())
	f.Checksum = fmt.Sprintf("crc32c:%08x", crc32.Checksum(data.Bytes(), crc32.MakeTable(crc32.Castagnoli)))
}

func TestVerifyFindsDamage(t *testing.T) {
	r := newRig(t, 2)
	verifyLive(r)
	const h = 1
	m, err := r.catalog.Latest(h0 + h)
	must(t, err)
	root, manifest := r.root, r.names.Manifest(m.Hour, m.Revision)
	for _, c := range []struct {
		code int
		says string
		do   func(damage)
	}{
		{0, "sound (revision", func(damage) {}},
		{0, "note: _SUCCESS", func(d damage) { d.write(d.raw("_SUCCESS"), nil) }},
		{0, "purged", func(d damage) { d.PurgedAt = time.Now(); d.remove(d.raw("")) }},
		{1, ".gz is missing", func(d damage) { d.remove(d.Files[0].Name) }},
		{1, "has 30 bytes", func(d damage) { d.write(d.Files[0].Name, d.read(d.Files[0].Name)[:30]) }},
		{1, "has checksum", func(d damage) {
			data := d.read(d.Files[0].Name)
			data[len(data)/2] ^= 1
			d.write(d.Files[0].Name, data)
		}},
		{1, "copy.json.gz is stray", func(d damage) { d.write(d.raw("copy.json.gz"), d.read(d.Files[0].Name)) }},
		{1, "stray in the hour's quarantine", func(d damage) { d.write(d.names.Quarantine(d.Hour)+"/copy.json.gz", nil) }},
		{1, "_GOOD is missing", func(d damage) { d.remove(d.raw("_GOOD")) }},
		{1, "_GOOD stands, but the verdict is bad", func(d damage) { d.Stats.Verdict = event.Bad }},
		{1, "_CHECKED is not the report", func(d damage) { d.write(d.raw("_CHECKED"), []byte(`{"verdict":"bad"}`)) }},
		{1, "parquet is missing", func(d damage) { d.remove(d.names.Stats(layout.HostTable, d.Hour)) }},
		{1, "records, but the manifest says", func(d damage) { d.Files[0].Records-- }},
		{1, "count_unique is 720 in the files, but 721", func(d damage) { d.Stats.CountUnique++ }},
		{1, "count_duplicate is 1 in the files, but 0", func(d damage) { d.forge(record(0, 400, at(d.Hour, 6).Format(time.RFC3339))) }},
		{1, "1 record of other hours", func(d damage) { d.forge(record(0, 1, at(h0, 6).Format(time.RFC3339))) }},
		{1, "1 record of other hours", func(d damage) { d.forge(record(0, 1, at(h0+2, 6).Format(time.RFC3339))) }},
		{1, "1 line with no JSON object", func(d damage) { d.forge("Private") }},
		{1, "twice", func(d damage) { d.Files = append(d.Files, d.Files[0]) }},
		{1, "in two commits", func(d damage) { d.Files[0].Offsets.To++ }},
		{1, "its files in all hours hold", func(d damage) { d.remove(d.names.Manifest(h0+2, 1)) }},
		{1, "has no manifest", func(d damage) { d.Revision = 0 }},
	} {
		r.root = t.TempDir()
		must(t, os.CopyFS(r.root, os.DirFS(root)))
		d := damage{rig: r}
		d.Manifest, err = r.catalog.Latest(h0 + h)
		must(t, err)
		c.do(d)
		if d.remove(manifest); d.Revision > 0 {
			d.write(manifest, wire.Marshal(d.Manifest))
		}
		out, code := r.cli("verify", "text", m.Hour.String())
		if code != c.code || !strings.Contains(out, c.says) || strings.Contains(out, "Private") {
			t.Errorf("want exit %d and %q, got %d:\n%s", c.code, c.says, code, out)
		}
	}

	r.root = root
	span := func(first, last hour.Hour) string { return fmt.Sprintf("%s..%s", first, last) }
	r.says(2, "is not ready", "verify", "text", span(h0, h0+3))
	r.says(2, "before it begins", "verify", "text", span(h0, h0-1))
	r.says(2, "the most is 744", "verify", "text", span(h0-744, h0))
	r.says(2, "is not an hour", "verify", "text", h0.String()+"..")
	r.source = ", fields: {time: born}"
	r.says(2, "restore fields.time", "verify", "text", h0.String())
}
