// Package e2e tests the built binary from outside: Kafka records in; files, flags and events out.
//
// Tests run against a broker in the test process and a local folder. Those named TestReal, behind
// the build tag real, run against Apache Kafka and HDFS.
package e2e
