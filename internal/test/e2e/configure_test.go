package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/hourgate/hourgate/internal/wire"
)

// finishedProperties reads a copy of the document that a job was given.
func finishedProperties(t *testing.T, file string) map[string]string {
	text, err := os.ReadFile(file)
	must(t, err)
	var job struct{ Properties map[string]string }
	must(t, json.Unmarshal(text, &job))
	return job.Properties
}

func TestConfigureRunsForEveryType(t *testing.T) {
	r := newRig(t, 1)
	seen := t.TempDir()
	types := []string{"command", "spark", "mapreduce", "hive"}
	all := []object{{"name": "refine", "type": "refine", "retries": 0, "configure": script(`echo '{"properties": {"refine.exclude": "cp0,1"}}'`)}}
	for _, kind := range types {
		client := filepath.Join(seen, kind)
		must(t, os.WriteFile(client, []byte("#!/bin/sh\ncp \"$HOURGATE_JOB\" \"$0.json\"\n"), 0o700))
		all = append(all, object{
			"name": kind, "type": kind, "retries": 0, "properties": object{"kept": "${source}", "removed": "x"},
			"configure": script(`grep -q "\"type\": \"$1\"" && echo '{"properties": {"added": "by the hook", "removed": null}}'`, kind),
			"command":   []string{client},
		})
	}
	r.loaders(all...)
	r.send(make(fleet, 2).records(at(h0, 0), at(h0, 62))...)
	r.start()
	for _, kind := range types {
		r.load(kind, h0, wire.LoadSucceeded, 1)
		got := finishedProperties(t, filepath.Join(seen, kind+".json"))
		equal(t, kind, got["kept"]+", "+got["added"]+", "+got["removed"], "text, by the hook, ")
	}
	equal(t, "rows that refine's hook excluded", r.load("refine", h0, wire.LoadSucceeded, 1).Counts["excluded"], 1)
}
