package hdfsstore

import (
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/storage/storetest"
)

// useHadoopConf points HADOOP_CONF_DIR at these properties alone.
func useHadoopConf(t *testing.T, properties map[string]string) {
	var xml strings.Builder
	for name, value := range properties {
		xml.WriteString("<property><name>" + name + "</name><value>" + value + "</value></property>")
	}
	dir := t.TempDir()
	storetest.OK(t, os.WriteFile(filepath.Join(dir, "hdfs-site.xml"), []byte("<configuration>"+xml.String()+"</configuration>"), 0o600))
	t.Setenv("HADOOP_CONF_DIR", dir)
}

// silentServer accepts connections and never answers.
func silentServer(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	storetest.OK(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func TestOpenGivesUpOnANamenode(t *testing.T) {
	useHadoopConf(t, map[string]string{"dfs.replication": "1"})
	server := silentServer(t)
	root := &url.URL{Scheme: "hdfs", Host: server.Addr().String()}
	limits := defaultTimeouts
	limits.namenode, limits.retry = 50*time.Millisecond, 0
	_, err := open(root, Options{}, limits)
	storetest.WantOneLine(t, err, "timeout")

	storetest.OK(t, server.Close())
	_, err = Open(root, Options{})
	storetest.WantOneLine(t, err, "connection refused")
}

func TestOpenNeedsTheNamenodesPrincipal(t *testing.T) {
	useHadoopConf(t, map[string]string{"hadoop.security.authentication": "kerberos"})
	_, err := Open(&url.URL{Scheme: "hdfs", Host: silentServer(t).Addr().String()}, Options{})
	storetest.WantOneLine(t, err, "dfs.namenode.kerberos.principal")
}
