//go:build real

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/test/testenv"
)

// Every block is offered both datanodes, and the namenode takes 10 minutes to give one up.
func TestExtendedImportPassesALostDatanode(t *testing.T) {
	c := startSecureHDFSWith(t, "22200", "2")
	useRedHatsKerberosConfiguration(t)
	t.Setenv("KRB5CCNAME", c.kinit("hourgate"))
	r := rigOn(t, testenv.Kafka(t), "hdfs://secure/data", 2)
	r.storage = ", kerberos: {keytab: " + c.keytab("hourgate/localhost", 3600) + "}"
	r.source, r.extra = ", commit: {age: 1s}", "loaders: [{name: refine, type: refine}]"
	s := &siege{rig: r, daemon: r.start(), hosts: make(fleet, 2), hour: h0}
	s.sendHour()
	s.expectLanded("no fault")

	passes := func(fault, node string, signal syscall.Signal) {
		c.signal(node, signal)
		began := time.Now()
		s.sendHour()
		testenv.Eventually(t, "everything is committed despite "+fault, func() bool { return s.committed() == len(s.values) })
		stall := time.Since(began)
		if t.Logf("%s stalled the import for %.1f s", fault, stall.Seconds()); stall >= time.Minute {
			t.Error("that is not under a minute")
		}
		s.expectLanded(fault)
	}
	passes("a paused datanode", "datanode-1", syscall.SIGSTOP)
	c.signal("datanode-1", syscall.SIGCONT)
	testenv.Eventually(t, "both datanodes have every block", func() bool { // It fails if a file goes while it looks.
		out, err := exec.Command(filepath.Join(deployments, "local/cluster.sh"), "--dir", c.dir, "dfs", "-setrep", "-w", "2", "/data").CombinedOutput()
		if err != nil {
			t.Logf("setrep: %v\n%s", err, out)
		}
		return err == nil
	})
	passes("a dead datanode", "datanode-2", syscall.SIGKILL)
	r.landedOnce(s.values[:3*hourRecords])
}

// useRedHatsKerberosConfiguration moves the realm into a folder that krb5.conf includes.
func useRedHatsKerberosConfiguration(t *testing.T) {
	included, file := t.TempDir(), filepath.Join(t.TempDir(), "krb5.conf")
	must(t, os.Symlink(os.Getenv("KRB5_CONFIG"), filepath.Join(included, "realm.conf")))
	must(t, os.WriteFile(file, []byte("includedir "+included+`/
[libdefaults]
  ticket_lifetime = 24h
  renew_lifetime = 7d
  forwardable = true
  spake_preauth_groups = edwards25519
  dns_canonicalize_hostname = fallback
  qualify_shortname = ""
  default_ccache_name = KEYRING:persistent:%{uid}
[realms]
[domain_realm]
`), 0o600))
	t.Setenv("KRB5_CONFIG", file)
}
