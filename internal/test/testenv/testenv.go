// Package testenv gives tests the real services that `make test-real` starts, and a way to wait.
package testenv

import (
	"crypto/rand"
	"os"
	"strings"
	"testing"
	"time"
)

const (
	// patience is long because it costs nothing in a test that passes.
	patience     = 2 * time.Minute
	pollInterval = 20 * time.Millisecond
)

// Eventually waits until cond holds, and fails the test if it never does.
func Eventually(t testing.TB, what string, cond func() bool) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for !cond() {
		if time.Now().After(deadline) {
			t.Fatalf("gave up after %s waiting for: %s", patience, what)
		}
		time.Sleep(pollInterval)
	}
}

// Kafka returns the brokers' addresses.
func Kafka(t testing.TB) []string {
	t.Helper()
	return strings.Split(variable(t, "HOURGATE_TEST_KAFKA"), ",")
}

// HDFS returns the file system's URL, hdfs://host:port.
func HDFS(t testing.TB) string {
	t.Helper()
	return variable(t, "HOURGATE_TEST_HDFS")
}

// HDFSRoot returns the URL of a storage root that no other test or run uses.
func HDFSRoot(t testing.TB) string {
	t.Helper()
	return HDFS(t) + "/tests/" + rand.Text()
}

// S3 returns the URL of versitygw.
func S3(t testing.TB) string {
	t.Helper()
	return variable(t, "HOURGATE_TEST_S3")
}

// MinIO returns the program of that S3 server.
func MinIO(t testing.TB) string {
	t.Helper()
	return variable(t, "HOURGATE_TEST_MINIO")
}

// S3A returns the folder that holds the jars of Hadoop's S3 client.
func S3A(t testing.TB) string {
	t.Helper()
	return variable(t, "HOURGATE_TEST_S3A")
}

// Iceberg returns the URL of a REST catalog.
func Iceberg(t testing.TB) string {
	t.Helper()
	return variable(t, "HOURGATE_TEST_ICEBERG")
}

// IcebergSpark returns the folder that holds Iceberg's jar for Spark.
func IcebergSpark(t testing.TB) string {
	t.Helper()
	return variable(t, "HOURGATE_TEST_ICEBERG_SPARK")
}

// Python returns an interpreter that can import duckdb.
func Python(t testing.TB) string {
	t.Helper()
	return variable(t, "HOURGATE_TEST_PYTHON")
}

// Spark returns the folder that holds spark-sql and its Python.
func Spark(t testing.TB) string {
	t.Helper()
	return variable(t, "HOURGATE_TEST_SPARK")
}

// Airflow returns the folder that holds airflow and its Python, which has the CloudEvents SDK too.
func Airflow(t testing.TB) string {
	t.Helper()
	return variable(t, "HOURGATE_TEST_AIRFLOW")
}

// MapReduce returns the folder that holds the jars of Hadoop's MapReduce and YARN, Avro and Oozie.
func MapReduce(t testing.TB) string {
	t.Helper()
	return variable(t, "HOURGATE_TEST_MAPREDUCE")
}

// Connect returns the folder that holds the jars of Kafka Connect and its file connector.
func Connect(t testing.TB) string {
	t.Helper()
	return variable(t, "HOURGATE_TEST_CONNECT")
}

// Prometheus returns the folder into which Debian's Prometheus and Alertmanager are unpacked.
func Prometheus(t testing.TB) string {
	t.Helper()
	return variable(t, "HOURGATE_TEST_PROMETHEUS")
}

// variable fails rather than skips: a run without the services must not look like a pass.
func variable(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Fatalf("%s is not set; run this test through `make test-real`", name)
	}
	return value
}
