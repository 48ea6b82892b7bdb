package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func TestIcebergWithoutItsProgramIsRefused(t *testing.T) {
	r := newRig(t, 1)
	r.program = filepath.Join(t.TempDir(), "hourgate")
	must(t, os.Link(binary, r.program))
	r.environment = []string{"PATH=" + t.TempDir()}
	r.loaders(object{"name": "refine", "type": "refine", "iceberg": object{"catalog": "http://127.0.0.1:1", "table": "logs.requests"}})
	r.says(2, "copy it there from the release archive", "config", "check")
	r.says(2, "loader refine: iceberg needs the program hourgate-iceberg", "run")
}
