//go:build real

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"

	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

// citiesAllIn writes a MaxMind file, under a name that Spark could not ship as it is.
func citiesAllIn(t *testing.T, country string) string {
	tree, err := mmdbwriter.New(mmdbwriter.Options{DatabaseType: "GeoIP2-City"})
	must(t, err)
	_, network, err := net.ParseCIDR("81.0.0.0/8")
	must(t, err)
	must(t, tree.Insert(network, mmdbtype.Map{"country": mmdbtype.Map{"iso_code": mmdbtype.String(country)}}))
	var data strings.Builder
	_, err = tree.WriteTo(&data)
	must(t, err)
	return writeIn(t, t.TempDir(), "city, #2.mmdb", data.String())
}

// One hour goes through five JVMs in turn, since Derby serves one at a time.
func TestRealSparkAndHive(t *testing.T) {
	r := newRealRig(t, 3)
	bin, dir := testenv.Spark(t), t.TempDir()
	// Only this file names the master, so every job shows that it was read.
	writeIn(t, dir, "spark-defaults.conf", `spark.master local[2]
spark.ui.enabled false
spark.sql.shuffle.partitions 2
spark.driver.extraJavaOptions -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
spark.sql.warehouse.dir file://`+dir+`/warehouse
spark.hadoop.javax.jdo.option.ConnectionURL jdbc:derby:`+dir+`/metastore;create=true
`)
	env := []string{"SPARK_CONF_DIR=" + dir, "SPARK_LOCAL_IP=127.0.0.1", "PYSPARK_PYTHON=" + bin + "/python"}
	const hosts, onSpark = "hosts/${source}/${YEAR}${MONTH}${DAY}${HOUR}", "on spark;'/${source}/${YEAR}${MONTH}${DAY}${HOUR}"
	cities := citiesAllIn(t, "SE")
	var columns []object
	for _, c := range [][3]string{
		{"Path", "uri_path", "string"}, {"n", "sequence", "bigint"}, {"took", "timing.took", "double"}, {"hit", "hit", "boolean"},
		{"at", "timing.at", "timestamp"}, {"hops", "hops", "json"}, {"agent", "user_agent", "user_agent"}, {"place", "ip", "geo"},
		{"provider", "ip", "isp"}, {"pairs", "x_analytics", "pairs"},
	} {
		columns = append(columns, object{"name": c[0], "from": c[1], "type": c[2]})
	}
	columns = append(columns, object{"name": "select", "type": "rest"})
	r.loaders(
		object{"name": "requests", "type": "refine", "columns": columns, "properties": object{"refine.city_database": cities}},
		object{"name": "built-in", "type": "refine", "base": "webrequest", "columns": columns,
			"properties": object{"refine.city_database": cities}},
		object{"name": "hosts", "type": "spark", "retries": 0, "env": env, "output": hosts,
			"command": []string{bin + "/spark-submit", "../../../deployments/examples/spark/count_by_host.py"}},
		object{"name": "refine", "type": "refine", "retries": 0, "env": env, "output": onSpark, "after": "hosts", "base": "webrequest", "columns": columns,
			"command": []string{bin + "/spark-submit"}, "properties": object{"spark.hourgate.share.records": "1", "refine.city_database": cities}},
		object{"name": "register", "type": "hive", "retries": 0, "env": env, "after": "refine",
			"command": []string{bin + "/spark-sql", "-i", dir + "/ddl.sql"}, "properties": object{"database": "wmf"}},
	)
	ddl, code := r.cli("ddl")
	equal(t, "ddl's exit", code, 0)
	writeIn(t, dir, "ddl.sql", ddl)

	values := make(fleet, 2).records(at(h0, 0), at(h0, 62))
	for i := range values {
		values[i] = strings.Replace(values[i], "{", `{"ip":"81.2.69.142","uri_host":"en.wikipedia.org","x_analytics":"ns=0;page_id=7",`+
			`"hit":true,"hops":[1],"timing":{"took":0.25,"at":1772373600.000123,"dns":2},`, 1)
	}
	// Two records come again in other partitions, so in other files. A third has the same number, but differs.
	r.sendTo(0, values[0], values[1], values[1])
	r.sendTo(1, values[0], strings.Replace(values[2], "Private", "Other", 1))
	r.sendTo(2, values[0])
	r.send(values[2:]...)
	r.start()

	for _, name := range []string{"hosts", "refine"} {
		id := r.load(name, h0, wire.LoadSucceeded, 1).JobID
		equal(t, name+"'s job id "+id, strings.HasPrefix(id, "local-"), true)
	}
	spread, builtIn := r.load("refine", h0, wire.LoadSucceeded, 1), r.load("built-in", h0, wire.LoadSucceeded, 1)
	equal(t, "counts", fmt.Sprint(spread.Counts), fmt.Sprint(builtIn.Counts))
	equal(t, "warnings", strings.Join(spread.Warnings, "\n"), strings.Join(builtIn.Warnings, "\n"))
	mentions(t, strings.Join(spread.Warnings, "\n"), "column agent has only its defaults")
	r.load("requests", h0, wire.LoadSucceeded, 1)
	equal(t, "duplicates", spread.Counts["duplicates"], 3)
	r.load("register", h0, wire.LoadSucceeded, 1)
	r.says(0, "Queued 1 hour", "rerun", "register", "text", h0.String())
	r.load("register", h0, wire.LoadSucceeded, 2)

	rows := fmt.Sprintf("SELECT to_json(struct(*)) FROM parquet.`%s`", r.store.URL(r.names.InTable(layout.RefinedTable, h0)))
	const byName = "SELECT to_json(struct(*)) FROM (SELECT * EXCEPT (webrequest_source, year, month, day, hour) FROM wmf.webrequest)"
	began := h0.Time()
	hour := fmt.Sprintf("webrequest_source = 'text' AND year = %d AND month = %d AND day = %d AND hour = %d", began.Year(), began.Month(), began.Day(), began.Hour())
	wanted := map[string]string{
		"SELECT sum(`count`) FROM json.`" + r.store.URL(layout.HourVariables("text", h0).Expand(hosts)) + "`":                        "724",
		"SELECT count(get_json_object(record, '$.sequence')) FROM wmf.webrequest_raw WHERE " + hour:                                  "724",
		"SELECT sum(count_actual) FROM wmf.webrequest_sequence_stats WHERE " + hour:                                                  "724",
		"SELECT max(verdict) FROM wmf.webrequest_sequence_stats_hourly WHERE " + hour:                                                "good",
		"SELECT count(*) FROM wmf.webrequest WHERE " + hour:                                                                          "721",
		"SELECT count(*) FROM (" + rows + " EXCEPT ALL " + byName + ")":                                                              "0",
		"SELECT min(unix_seconds(ts)) FROM wmf.webrequest":                                                                           fmt.Sprint(began.Unix()),
		"SELECT max(concat(x_analytics_map['page_id'], normalized_host.project, geocoded_data['country_code'])) FROM wmf.webrequest": "7enSE",
	}
	wanted["SELECT count(*) - count(added) FROM wmf.requests WHERE "+hour] = "721"
	wanted["SELECT max(concat_ws('|', path, n, took, hit, unix_micros(`at`), hops, agent['os_family'], place['country_code'], provider['isp'], "+
		"pairs['page_id'], get_json_object(`select`, '$.timing'))) FROM wmf.requests WHERE n = 5"] = `/wiki/Private|5|0.25|true|1772373600000123|[1]|Other|SE|Unknown|7|{"dns":2}`
	const prepare = "MSCK REPAIR TABLE wmf.requests; ALTER TABLE wmf.requests ADD COLUMNS (`added` BIGINT);\n"
	var queries, answers []string
	for query, answer := range wanted {
		queries, answers = append(queries, query), append(answers, answer)
	}
	client := exec.CommandContext(t.Context(), filepath.Join(bin, "spark-sql"), "-S", "-e", prepare+strings.Join(queries, ";\n"))
	var log strings.Builder
	client.Dir, client.Env, client.Stderr = dir, append(os.Environ(), env...), &log
	out, err := client.Output()
	got := strings.Fields(string(out))
	if err != nil || len(got) != len(queries) {
		t.Fatalf("spark-sql: %v\n%s\n%s", err, out, log.String())
	}
	for i, query := range queries {
		equal(t, query, got[i], answers[i])
	}

	r.says(0, "Purged", "purge", "text", h0.String(), "--reason", "test", "--yes")
	client = exec.CommandContext(t.Context(), filepath.Join(bin, "spark-sql"), "-S", "-e", "SHOW PARTITIONS wmf.webrequest; SHOW PARTITIONS wmf.webrequest_raw; SHOW PARTITIONS wmf.requests")
	client.Dir, client.Env = dir, append(os.Environ(), env...)
	out, err = client.Output()
	must(t, err)
	equal(t, "partitions besides the one that the test added, in "+string(out), len(strings.Fields(string(out))), 1)
}
