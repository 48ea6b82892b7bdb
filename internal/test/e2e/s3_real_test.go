//go:build real

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/internal/storage/layout"
	"github.com/hourgate/hourgate/internal/test/s3test"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

func newBucketRig(t *testing.T, partitions int32) *rig {
	t.Parallel()
	return rigOn(t, testenv.Kafka(t), t.TempDir(), partitions).inBucket(s3test.Real(t))
}

func TestRealMainJobOnS3(t *testing.T) {
	r := newBucketRig(t, 12)
	accounts := mainJob(r)
	unique := accounts[0].Delivered() + accounts[2].Delivered() - accounts[2].Duplicated
	got := r.run(nil, testenv.Python(t), "testdata/count_in_bucket.py", testenv.S3(t), r.store.URL(layout.RefinedTable))
	equal(t, "the refined rows that pyarrow reads through S3", strings.TrimSpace(got), fmt.Sprint(unique))
}

func TestRealRootCopiedFromHDFSToS3(t *testing.T) { copiedToABucket(newRealRig(t, 2), s3test.Real(t)) }
func TestRealTakeOverOnS3(t *testing.T)           { shareAndTakeOver(newBucketRig(t, 4)) }

// sparkOnS3 returns the variables of a loader whose Spark has Hadoop's S3 client.
func sparkOnS3(t *testing.T, moreJars ...string) []string {
	dir := t.TempDir()
	writeIn(t, dir, "spark-defaults.conf", `spark.master local[2]
spark.ui.enabled false
spark.sql.shuffle.partitions 2
spark.locality.wait 0
spark.driver.extraJavaOptions -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
spark.driver.extraClassPath `+strings.Join(append(moreJars, filepath.Join(testenv.S3A(t), "*")), ":")+"\n")
	return []string{"SPARK_CONF_DIR=" + dir, "SPARK_LOCAL_IP=127.0.0.1", "PYSPARK_PYTHON=" + testenv.Spark(t) + "/python"}
}

func TestRealSparkOnS3(t *testing.T) {
	r := newBucketRig(t, 3)
	env, submit := sparkOnS3(t), testenv.Spark(t)+"/spark-submit"
	const hosts = "hosts/${source}/${YEAR}${MONTH}${DAY}${HOUR}"
	r.loaders(
		object{"name": "hosts", "type": "spark", "retries": 0, "env": env, "output": hosts,
			"command": []string{submit, "../../../deployments/examples/spark/count_by_host.py"}},
		object{"name": "refine", "type": "refine", "retries": 0, "env": env, "after": "hosts",
			"command": []string{submit}, "properties": object{"spark.hourgate.share.records": "1"}},
	)
	values := make(fleet, 2).records(at(h0, 0), at(h0, 62))
	r.send(append(values[:5:5], values...)...)
	r.start()

	r.load("hosts", h0, wire.LoadSucceeded, 1)
	var counts []string
	for _, name := range r.segments(layout.HourVariables("text", h0).Expand(hosts)) {
		counts = append(counts, r.read(name))
	}
	mentions(t, strings.Join(counts, ""), `{"hostname":"cp0","count":363}`, `{"hostname":"cp1","count":362}`)
	equal(t, "duplicates", r.load("refine", h0, wire.LoadSucceeded, 1).Counts["duplicates"], 5)
	got := r.run(nil, testenv.Python(t), "testdata/count_in_bucket.py", testenv.S3(t), r.store.URL(layout.RefinedTable))
	equal(t, "refined rows", strings.TrimSpace(got), "720")
}
