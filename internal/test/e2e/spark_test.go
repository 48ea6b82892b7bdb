package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/internal/hadoop/jobconf"
	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/wire"
)

// writeIn writes an executable file.
func writeIn(t *testing.T, dir, name, text string) string {
	t.Helper()
	file := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(file), 0o700))
	must(t, os.WriteFile(file, []byte(text), 0o700))
	return file
}

func textOf(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	must(t, err)
	return string(data)
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in: %s", part, text)
		}
	}
}

func TestSparkGetsItsPropertiesInAFile(t *testing.T) {
	r := newRig(t, 2)
	home := t.TempDir()
	writeIn(t, home, "conf/spark-defaults.conf", "spark.master   yarn\nspark.executor.memory 1g\n")
	submit := writeIn(t, home, "bin/spark-submit", `#!/bin/sh
cp "$2" "$0.properties"; printf '%s\n' "$@" > "$0.args"
echo 'INFO Client: Submitting application application_1767225600000_0042 to ResourceManager' >&2
mkdir "$5"`)
	const odd = " --class $(id) \"a\" 'b'\nc=d \\ é"
	r.loaders(
		object{"name": "job", "type": "spark", "retries": 0, "output": "out/${source}/${YEAR}${MONTH}${DAY}${HOUR}",
			"env": []string{"SPARK_HOME=", "SPARK_CONF_DIR="}, "command": []string{submit, "job.py", "a $(b)", "${output}"},
			"properties": object{"spark.executor.memory": "4g", "spark.an odd=name": odd, "dfs.replication": "2"}},
		object{"name": "own-file", "type": "spark", "retries": 0, "command": []string{submit, "--properties-file=mine", "job.py"}},
	)
	r.send(make(fleet, 2).records(at(h0, 0), at(h0, 62))...)
	r.start()

	equal(t, "job id", r.load("job", h0, wire.LoadSucceeded, 1).JobID, "application_1767225600000_0042")
	args := strings.Split(textOf(t, submit+".args"), "\n")
	equal(t, "arguments", fmt.Sprint(len(args), args[0], args[2:4]), "6--properties-file[job.py a $(b)]")
	got, err := jobconf.Read(submit + ".properties")
	must(t, err)
	m := r.verdict(h0, 1)
	var files []string
	for _, f := range m.Files {
		files = append(files, f.Path)
	}
	for name, want := range map[string]string{
		"spark.master": "yarn", "spark.executor.memory": "4g", "spark.an odd=name": odd, "spark.hadoop.dfs.replication": "2",
		"spark.hourgate.files": strings.Join(files, ","), "spark.hourgate.manifest": m.URL, "spark.hourgate.output": args[4],
	} {
		equal(t, name, got[name], want)
	}
	mentions(t, r.load("own-file", h0, wire.LoadFailed, 1).Error, "config_files")
}

func TestRefineOnSparkKeepsOneTryOfEachShare(t *testing.T) {
	r := newRig(t, 3)
	// Each share has a try that fails, two that race, and one that comes late.
	repeats := writeIn(t, t.TempDir(), "spark-submit", `#!/bin/sh -e
for share in $(seq 0 $(($4 - 1))); do
  if echo cut | ./hourgate-binary refine-share write "$share"; then exit 1; fi
  ./hourgate-binary refine-share write "$share" < /dev/null &
  ./hourgate-binary refine-share write "$share" < /dev/null
  wait $!
  ./hourgate-binary refine-share write "$share" < /dev/null
done`)
	loader := func(name, records string, command ...string) object {
		return object{"name": name, "type": "refine", "retries": 0, "output": name + "/${source}/${YEAR}${MONTH}${DAY}${HOUR}",
			"command": command, "properties": object{"spark.hourgate.share.records": records}}
	}
	r.loaders(loader("repeats", "1", repeats), loader("lies", "1", "true"), loader("typo", "2m", "true"), loader("files", "1", "true", "--files", "x"))
	r.send(make(fleet, 2).records(at(h0, 0), at(h0, 62))...)
	r.start()

	equal(t, "rows", r.load("repeats", h0, wire.LoadSucceeded, 1).Counts["rows"], 720)
	entries, err := r.store.List(layout.HourVariables("text", h0).Expand("repeats/${source}/${YEAR}${MONTH}${DAY}${HOUR}"))
	must(t, err)
	equal(t, "a file for each share, and the flag", len(entries), len(r.verdict(h0, 1).Files)+1)
	for name, cause := range map[string]string{"lies": "is not written", "typo": "whole number", "files": "spark.files"} {
		mentions(t, r.load(name, h0, wire.LoadFailed, 1).Error, cause)
	}
}

func TestHiveRegistersWhatDDLCreates(t *testing.T) {
	r := newRig(t, 1)
	seen := filepath.Join(t.TempDir(), "seen.sql")
	client := script(`[ "$2" = -f ] && cp "$3" "$1"`, seen)
	refine := object{"name": "refine", "type": "refine", "output": "it's;mine/${source}/${YEAR}${MONTH}${DAY}${HOUR}"}
	register := object{"name": "register", "type": "hive", "after": "refine", "command": client, "retries": 0,
		"properties": object{"database": "wmf", "table.raw": "wmf_raw.${source}"}}
	r.loaders(refine, register)
	ddl, code := r.cli("ddl")
	equal(t, "ddl's exit", code, 0)
	mentions(t, ddl, "CREATE DATABASE IF NOT EXISTS `wmf_raw`;", "EXISTS `wmf_raw`.`text` (", "EXISTS `wmf`.`webrequest_sequence_stats_hourly` (",
		"`range` STRING", "LOCATION 'file://"+r.root+"/raw';", "LOCATION 'file://"+r.root+`/it\047s\073mine';`)
	equal(t, "tables", strings.Count(ddl, "CREATE EXTERNAL TABLE IF NOT EXISTS"), 4)

	r.loaders(refine, register,
		object{"name": "early", "type": "hive", "command": client, "retries": 0, "properties": object{"tables": "refined"}},
		object{"name": "odd", "type": "hive", "command": client, "retries": 0, "properties": object{"database": "a`; DROP TABLE b"}})
	r.says(2, "loader odd: the property database must be", "ddl")
	r.send(make(fleet, 2).records(at(h0, 0), at(h0, 62))...)
	r.start()
	r.load("register", h0, wire.LoadSucceeded, 1)
	add := func(table, folder string) string {
		partition := "(`webrequest_source`='text', `year`=${year}, `month`=${month}, `day`=${day}, `hour`=${hour})"
		return "ALTER TABLE " + table + " ADD IF NOT EXISTS PARTITION " + partition + " LOCATION 'file://" + r.root + "/" + folder + "';\n"
	}
	equal(t, "the script", textOf(t, seen), layout.HourVariables("text", h0).Expand(add("`wmf_raw`.`text`", r.names.Raw(h0))+
		add("`wmf`.`webrequest_sequence_stats`", r.names.Stats(layout.HostTable, h0))+
		add("`wmf`.`webrequest_sequence_stats_hourly`", r.names.Stats(layout.HourlyTable, h0))+
		add("`wmf`.`webrequest`", `it\047s\073mine/text/${YEAR}${MONTH}${DAY}${HOUR}`)))
	mentions(t, r.load("early", h0, wire.LoadFailed, 1).Error, "name the refine loader in after")
	mentions(t, r.load("odd", h0, wire.LoadFailed, 1).Error, "the property database must be")
}
