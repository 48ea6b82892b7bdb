//go:build real

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/test/s3test"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

var buildIcebergProgram = sync.OnceValue(func() error {
	program := filepath.Join(filepath.Dir(binary), "hourgate-iceberg")
	if _, err := os.Stat(program); err == nil {
		return nil
	}
	if out, err := exec.Command("go", "build", "-o", program, "../../../cmd/hourgate-iceberg").CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
})

// lake is a rig's Iceberg table, with PyIceberg and Spark to read it.
type lake struct {
	*rig
	table     string
	settings  object // The loader's key iceberg.
	questions io.Writer
	answers   *json.Decoder
	log       bytes.Buffer
}

func newLake(r *rig) *lake {
	must(r, buildIcebergProgram())
	s3test.UseDummyCredentials()
	l := &lake{rig: r, table: "logs." + r.name}
	l.settings = object{"catalog": testenv.Iceberg(r), "table": l.table}
	reader := exec.Command(testenv.Spark(r)+"/python", "testdata/iceberg_reader.py")
	reader.Env, reader.Stderr = append(os.Environ(), sparkOnS3(r.T, filepath.Join(testenv.IcebergSpark(r), "*"))...), &l.log
	questions, err := reader.StdinPipe()
	must(r, err)
	answers, err := reader.StdoutPipe()
	must(r, err)
	must(r, reader.Start())
	l.questions, l.answers = questions, json.NewDecoder(answers)
	r.Cleanup(func() {
		if _ = questions.Close(); reader.Wait() != nil {
			r.Errorf("the reader failed:\n%s", l.log.Bytes()[max(0, l.log.Len()-5000):])
		}
	})
	return l
}

func (l *lake) refine(keys object) object {
	loader := object{"name": "refine", "type": "refine", "retries": 0, "iceberg": l.settings}
	maps.Copy(loader, keys)
	return loader
}

func (l *lake) ask(answer any, question ...string) {
	l.Helper()
	must(l, json.NewEncoder(l.questions).Encode(question))
	must(l, l.answers.Decode(answer))
}

// scanned is what PyIceberg found.
type scanned struct {
	Rows                map[hour.Hour]int
	Distinct            bool
	Files               []string
	Properties, Summary map[string]string
}

func (l *lake) scan(where string) (s scanned) {
	l.Helper()
	l.ask(&s, "scan", l.table, where)
	return s
}

// sql has Spark run a statement, in which TABLE stands for the table.
func (l *lake) sql(statement string) (rows string) {
	l.Helper()
	l.ask(&rows, "sql", strings.NewReplacer("'TABLE'", "'"+l.table+"'", " TABLE", " lake."+l.table).Replace(statement))
	return rows
}

// holds expects both readers to see exactly these rows, and the table to be good through an hour, or "".
func (l *lake) holds(rows map[hour.Hour]int, goodThrough string) {
	l.Helper()
	var want []string
	for _, h := range slices.Sorted(maps.Keys(rows)) {
		want = append(want, fmt.Sprintf("%s:%d:%[2]d", h, rows[h]))
	}
	s := l.scan("true")
	equal(l, "PyIceberg's rows", fmt.Sprint(s.Rows, s.Distinct), fmt.Sprint(rows, true))
	equal(l, "good-through", s.Properties["hourgate.good-through.text"], goodThrough)
	equal(l, "Spark's rows", l.sql(`SELECT date_format(hour_start, "yyyy-MM-dd'T'HH") AS h, count(dt), count(DISTINCT hostname, sequence)
		FROM TABLE WHERE source = 'text' GROUP BY h ORDER BY h`), strings.Join(want, " "))
}
