package store

import (
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestOpenFindsLocalRoots(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	want := filepath.Join(dir, "my data")
	for _, root := range []string{"my data", "./my data/", want, "file://" + dir + "/my%20data", "file:" + want} {
		if got := open(t, root).URL("."); got != want {
			t.Errorf("root %q is at %q, want %q", root, got, want)
		}
	}
}

func TestOpenNamesTheCause(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	ok(t, os.WriteFile(file, nil, 0o600))
	for root, cause := range map[string]string{
		"":                     "empty",
		file:                   "not a directory",
		file + "/below":        "not a directory",
		"s3://bucket/data":     `unknown scheme "s3"`,
		"file://data":          "three slashes",
		"hdfs:///data":         "hdfs://HOST:PORT/PATH",
		"hdfs://host:port/":    "invalid port",
		"hdfs://me@127.0.0.1/": "no user",
	} {
		_, err := Open(root)
		wantOneLine(t, err, cause)
	}
}

func TestOpenFinishesAnInterruptedRemoval(t *testing.T) {
	root := t.TempDir()
	s := open(t, root)
	leftover := filepath.Join(root, removingPrefix+"x")
	ok(t, os.MkdirAll(leftover+"/table", 0o700))
	wantEntries(t, s, ".")
	open(t, root)
	_, err := os.Stat(leftover)
	wantError(t, err, fs.ErrNotExist)
}

// silentServer accepts connections and never answers.
func silentServer(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ok(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func TestOpenGivesUpOnANamenode(t *testing.T) {
	useHadoopConf(t, map[string]string{"dfs.replication": "1"})
	server := silentServer(t)
	root := &url.URL{Scheme: "hdfs", Host: server.Addr().String()}
	limits := defaultTimeouts
	limits.namenode, limits.retry = 50*time.Millisecond, 0
	_, err := openHDFS(root, settings{}, limits)
	wantOneLine(t, err, "timeout")

	ok(t, server.Close())
	_, err = Open(root.String())
	wantOneLine(t, err, "connection refused")
}

func TestOpenNeedsTheNamenodesPrincipal(t *testing.T) {
	useHadoopConf(t, map[string]string{"hadoop.security.authentication": "kerberos"})
	_, err := Open("hdfs://" + silentServer(t).Addr().String())
	wantOneLine(t, err, "dfs.namenode.kerberos.principal")
}
