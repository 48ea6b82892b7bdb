//go:build real

package refine

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/record/traffic"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

const printRows = `
import sys, duckdb
rows = "select * replace (epoch(ts)::bigint as ts, epoch_us(exact) as exact) from read_parquet(?)"
for (line,) in duckdb.execute(f"select to_json(r) from ({rows}) r", [sys.argv[1]]).fetchall():
    sys.stdout.buffer.write(line.encode() + b"\n")
`

func TestRealDuckDBReadsEveryColumn(t *testing.T) {
	records, _ := generate(t, traffic.Plan{Hosts: 1, Rate: 1})
	own := request(t, object{"dt": "2026-03-01T14:00:00.123456Z", "hit": true, "tls": "a=1", "url": object{"port": 443, "path": "/"}})
	job := newJob(t, 1, append(records, own, `{}`, "{\"tls\":\"\xff=1;\xfe=2;;a\",\"\xff\":\"\xfe\"}")...)
	job.Table = tableOf("Path:string:url.path", "status:bigint:http_status", "took:double:time_firstbyte", "hit:boolean", "exact:timestamp:dt",
		"header:json:tls", "agent:user_agent:user_agent", "place:geo:ip", "provider:isp:ip", "pairs:pairs:tls", "rest:rest")
	job.Table.Base = config.Webrequest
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
		if exact, ok := want[i]["exact"].(time.Time); ok {
			want[i]["exact"] = exact.UnixMicro()
		}
		if asJSON(t, got) != asJSON(t, want[i]) {
			t.Fatalf("DuckDB has %s\nArrow has %s", asJSON(t, got), asJSON(t, want[i]))
		}
	}
}
