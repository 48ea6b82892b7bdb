//go:build real

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

const securePort = "19700"

// secureHDFS is a cluster of the test's own: Kerberos, two namenodes, and three datanodes.
type secureHDFS struct {
	t   *testing.T
	dir string
}

// startSecureHDFS also points the test's environment at the cluster.
func startSecureHDFS(t *testing.T) secureHDFS {
	c := secureHDFS{t: t, dir: t.TempDir()}
	t.Cleanup(func() { c.run("stop") })
	c.run("--port", securePort, "--brokers", "0", "--datanodes", "3", "--secure-hdfs", "start")
	c.activate("nn1")
	c.run("dfs", "-chmod", "777", "/")
	t.Setenv("HADOOP_CONF_DIR", filepath.Join(c.dir, "hadoop"))
	t.Setenv("KRB5_CONFIG", filepath.Join(c.dir, "hadoop/krb5.conf"))
	return c
}

func (c secureHDFS) script(name, dir string, args ...string) {
	c.t.Helper()
	out, err := exec.Command("../../../deployments/local/"+name, append([]string{"--dir", dir}, args...)...).CombinedOutput()
	if err != nil {
		c.t.Fatalf("%s %s: %v\n%s", name, args, err, out)
	}
}

func (c secureHDFS) run(args ...string) { c.script("cluster.sh", c.dir, args...) }

func (c secureHDFS) kdc(args ...string) {
	c.script("kdc.sh", filepath.Join(c.dir, "hadoop/kdc"), args...)
}

func (c secureHDFS) activate(namenode string) {
	c.run("haadmin", "-transitionToActive", "--forceactive", namenode)
}

// keytab makes a principal whose tickets last some seconds.
func (c secureHDFS) keytab(principal string, seconds int) string {
	file := filepath.Join(c.t.TempDir(), "keytab")
	c.kdc("add", principal, file, strconv.Itoa(seconds))
	return file
}

// kinit returns a ticket cache.
func (c secureHDFS) kinit(principal string) string {
	cache := filepath.Join(c.t.TempDir(), "tickets")
	c.kdc("run", "kinit", "-c", cache, "-k", "-t", c.keytab(principal, 3600), principal)
	return cache
}

func (c secureHDFS) signal(node string, s syscall.Signal) {
	text, err := os.ReadFile(filepath.Join(c.dir, node, "pid"))
	must(c.t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	must(c.t, err)
	must(c.t, syscall.Kill(pid, s))
}
