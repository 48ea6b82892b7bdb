//go:build real

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/hourgate/hourgate/event"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

const sparkCheck = `
CREATE TEMPORARY VIEW stats USING parquet OPTIONS (path '${root}/stats/webrequest_sequence_stats');
SELECT hostname, count_missing FROM stats WHERE count_missing > 0 AND ` + thisHour + ";"

// Spark and the embedded engine run the same query on HDFS.
func TestRealOwnCheckInSpark(t *testing.T) {
	r := newRealRig(t, 1)
	dir, bin := t.TempDir(), testenv.Spark(t)
	must(t, os.WriteFile(filepath.Join(dir, "check.hql"), []byte(sparkCheck), 0o600))
	command, err := json.Marshal([]string{
		"env", "PYSPARK_PYTHON=" + bin + "/python", "SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_HOSTNAME=localhost",
		bin + "/spark-sql", "--master", "local[1]", "--conf", "spark.ui.enabled=false", "--conf", "spark.sql.warehouse.dir=" + dir,
		"--driver-java-options", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dderby.system.home=" + dir,
		// Hours are checked side by side, and a metastore on disk takes one process at a time.
		"--conf", "spark.hadoop.javax.jdo.option.ConnectionURL=jdbc:derby:memory:check;create=true",
		"-S", "-f", filepath.Join(dir, "check.hql"), "-d", "root=" + r.root,
		"-d", "source=${source}", "-d", "year=${year}", "-d", "month=${month}", "-d", "day=${day}", "-d", "hour=${hour}",
	})
	must(t, err)
	r.source = ", checks: {" + lossyHostsCheck + ", in_spark: {retries: 0, command: " + string(command) + "}}"
	r.sendCleanAndLossy()
	r.start()

	r.expectCheck(r.good(h0, 720), "in_spark", event.Pass, "no lines")
	lossy := r.verdict(h0+1, 1)
	r.expectCheck(lossy, "in_spark", event.Fail, "1 line: cp1 1")
	r.expectCheck(lossy, "lossy_hosts", event.Fail, "1 row: hostname=cp1, count_missing=1")
	equal(t, "_GOOD", r.flagged(h0+1, "_GOOD"), false)
}
