//go:build real

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/hourgate/hourgate/internal/child"
	"github.com/hourgate/hourgate/internal/test/testenv"
	"github.com/hourgate/hourgate/internal/wire"
)

// The first job waits, since YARN has no node yet. The second runs the user's mapper there, which fails.
func TestRealMapReduceOnYARN(t *testing.T) {
	m := newMapReduceRig(newRealRig(t, 1))
	conf := m.configureYARN()
	m.startYARN(conf, "resourcemanager.ResourceManager")
	l := m.loader("yarn", "example.ForOozie", object{"mapreduce.jobhistory.address": ""}) // There is no history server.
	l["env"] = []string{"CLASSPATH=" + m.classpath, "HADOOP_CONF_DIR=" + conf}
	m.loaders(l)
	submitted := func(attempt int) (id string) {
		testenv.Eventually(t, fmt.Sprint("attempt ", attempt, " has a running job"), func() bool {
			if receipt, _ := m.catalog.Receipt("yarn", h0); receipt != nil && len(receipt.Attempts) == attempt {
				if id = receipt.Last().JobID; receipt.State == wire.LoadFailed {
					t.Fatal(receipt.Last().Error)
				}
			}
			return id != ""
		})
		return id
	}
	daemon := m.start()
	first := submitted(1)
	daemon.stop()
	m.start()
	second := submitted(2)

	m.startYARN(conf, "nodemanager.NodeManager")
	failed := m.load("yarn", h0, wire.LoadFailed, 2)
	m.expectText(failed.Error, second+" ended as FAILED", "the mapper has no label")
	m.expectText(m.logOf(failed.Log), "killed "+strings.Replace(first, "job", "application", 1))
}

// configureYARN returns the folder of a one-node cluster's configuration.
func (m *mapReduceRig) configureYARN() string {
	dir := m.TempDir()
	java, err := exec.LookPath("java")
	must(m, err)
	java, err = filepath.EvalSymlinks(java)
	must(m, err)
	site := map[string]string{
		"fs.defaultFS":   testenv.HDFS(m),
		"hadoop.tmp.dir": dir,

		"yarn.resourcemanager.scheduler.class":           "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler",
		"yarn.resourcemanager.connect.retry-interval.ms": "200",
		"yarn.nodemanager.log-dirs":                      dir + "/logs",
		"yarn.nodemanager.disk-health-checker.enable":    "false",
		"yarn.nodemanager.vmem-check-enabled":            "false",
		"yarn.application.classpath":                     m.classpath,

		"mapreduce.framework.name":           "yarn",
		"mapreduce.application.classpath":    m.classpath,
		"mapreduce.job.ubertask.enable":      "true", // The tasks run in the application master's process.
		"mapreduce.job.reduces":              "0",    // There, a reducer that waits would hold up a failed job.
		"yarn.app.mapreduce.am.staging-dir":  m.root + "/staging",
		"yarn.app.mapreduce.am.env":          "JAVA_HOME=" + filepath.Dir(filepath.Dir(java)),
		"yarn.app.mapreduce.am.command-opts": "-Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 " + openToGuice,
	}
	for _, name := range []string{"resourcemanager", "resourcemanager.scheduler", "resourcemanager.resource-tracker", "resourcemanager.admin",
		"resourcemanager.webapp", "nodemanager", "nodemanager.localizer", "nodemanager.webapp"} {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		must(m, err)
		defer func() { _ = free.Close() }() // Held until all are chosen, so that they differ.
		site["yarn."+name+".address"] = free.Addr().String()
	}
	xml := []byte("<configuration>\n")
	for name, value := range site {
		xml = fmt.Appendf(xml, "<property><name>%s</name><value>%s</value></property>\n", name, value)
	}
	for _, name := range []string{"mapred-site.xml", "yarn-site.xml"} {
		must(m, os.WriteFile(filepath.Join(dir, name), append(xml, "</configuration>\n"...), 0o600))
	}
	return dir
}

const openToGuice = "--add-opens=java.base/java.lang=ALL-UNNAMED"

func (m *mapReduceRig) startYARN(conf, server string) {
	args := slices.Concat(m.java[1:], []string{"-Xmx256m", openToGuice, "-cp", conf + ":" + m.classpath, "org.apache.hadoop.yarn.server." + server})
	said := &child.Tail{Limit: child.MaxStderr}
	cmd := exec.Command(m.java[0], args...)
	cmd.Dir, cmd.Stderr = conf, said
	must(m, cmd.Start())
	m.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // A node manager then ends its containers.
		if _ = cmd.Wait(); m.Failed() {
			m.Logf("%s said:\n%s", server, said.Bytes())
		}
	})
}
