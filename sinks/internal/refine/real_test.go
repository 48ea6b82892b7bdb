//go:build real

package refine

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/testenv"
	"github.com/hourgate/hourgate/internal/traffic"
)

const printRows = `
import sys, duckdb
rows = "select * replace (epoch(ts)::bigint as ts) from read_parquet(?)"
for (line,) in duckdb.execute(f"select to_json(r) from ({rows}) r", [sys.argv[1]]).fetchall():
    sys.stdout.buffer.write(line.encode() + b"\n")
`

func TestRealDuckDBReadsEveryColumn(t *testing.T) {
	records, _ := generate(t, traffic.Plan{Hosts: 1, Rate: 1})
	job := newJob(t, 1, append(records, request(t, nil), `{}`, "{\"tls\":\"\xff=1;\xfe=2;;a\"}")...)
	job.Base, job.Properties = databases(t)
	_, err := Run(t.Context(), job)
	check(t, err)
	want, _ := refined(t, job)

	files := strings.TrimPrefix(job.Store.URL(job.Dir), "file://") + "/*.parquet"
	python := exec.CommandContext(t.Context(), testenv.Python(t), "-c", printRows, files)
	python.Stderr = t.Output()
	output, err := python.Output()
	check(t, err)
	lines := bytes.Split(bytes.TrimSpace(output), []byte("\n"))
	if len(lines) != len(records)+3 {
		t.Fatalf("DuckDB has %d rows of %d", len(lines), len(records)+3)
	}
	for i, line := range lines {
		var got object
		check(t, json.Unmarshal(line, &got))
		if ts, ok := want[i]["ts"].(time.Time); ok {
			want[i]["ts"] = ts.Unix()
		}
		if asJSON(t, got) != asJSON(t, want[i]) {
			t.Fatalf("DuckDB has %s\nArrow has %s", asJSON(t, got), asJSON(t, want[i]))
		}
	}
}
