//go:build real

package table

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/hourgate/hourgate/internal/test/testenv"
)

const printRows = `
import sys, duckdb
rows = "select * replace (map_entries(m) as m) from read_parquet(?)"
for (line,) in duckdb.execute(f"select to_json(r) from ({rows}) r", [sys.argv[1]]).fetchall():
    sys.stdout.buffer.write(line.encode())
`

func TestRealDuckDBReadsNestedColumns(t *testing.T) {
	for _, dictionary := range []bool{false, true} {
		data, want := randomFile(t, 20_000, 12<<20, dictionary)
		if overflows(t, data) != dictionary {
			t.Errorf("a dictionary filled: %v", !dictionary)
		}
		name := filepath.Join(t.TempDir(), "nested.parquet")
		if err := os.WriteFile(name, data, 0o600); err != nil {
			t.Fatal(err)
		}
		python := exec.CommandContext(t.Context(), testenv.Python(t), "-c", printRows, name)
		python.Stderr = t.Output()
		lines, err := python.Output()
		if err != nil {
			t.Fatal(err)
		}
		compareJSON(t, bytes.NewReader(lines), want)
	}
}
