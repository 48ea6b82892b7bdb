// Package e2e tests the built binary from outside: Kafka records in; files, flags and events out.
//
// Tests run against a broker in the test process and a local folder. Those named TestReal, behind
// the build tag real, run against Apache Kafka and HDFS.
//
// HOURGATE_TEST_BINARY names a binary to test in place of this tree's, by its absolute path. The upgrade
// test builds the first release from the repository's history, unless HOURGATE_TEST_RELEASED_BINARY names it.
package e2e
