//go:build real

package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

func TestRealCamusCheckFlagsHoursOnHDFS(t *testing.T) {
	j := newCamusJob(t)
	root := testenv.HDFSRoot(t)
	hdfs, err := backend.Open(root)
	j.must(err)
	defer hdfs.Close()
	j.must(fs.WalkDir(os.DirFS(j.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return hdfs.MkdirAll(name)
		}
		data, err := os.ReadFile(filepath.Join(j.dir, name))
		j.must(err)
		return store.WriteFile(hdfs, name, data)
	}))
	j.must(hdfs.RemoveAll(webHours + "08"))

	property := func(name, value string) string {
		return fmt.Sprintf("<property><name>%s</name><value>%s</value></property>", name, value)
	}
	// The nameservice is called localhost so that even a failure to resolve it stays on loopback.
	j.write("core.xml", "<configuration>"+property("fs.defaultFS", "hdfs://localhost")+"</configuration>")
	j.write("hdfs.xml", "<configuration>"+property("dfs.nameservices", "localhost")+
		property("dfs.namenode.rpc-address.localhost", strings.TrimPrefix(testenv.HDFS(t), "hdfs://"))+"</configuration>")
	path := strings.TrimPrefix(root, testenv.HDFS(t))
	j.write("job.properties", "etl.execution.history.path="+path+"/history\netl.destination.path=hdfs://"+path+"/raw\n")

	stdout, _ := j.check(0, "-n", "2", "--hadoop-core-site-file", "core.xml", "--hadoop-hdfs-site-file", "hdfs.xml")
	j.wantText(stdout, "2026-03-01T07 flagged\n", "2026-03-01T08 no folder; 2026-03-01T09 flagged")
	for name, want := range map[string]bool{"07/_IMPORTED": true, "08": false, "09/_IMPORTED": true, "10/_IMPORTED": false} {
		if _, err := hdfs.Stat(webHours + name); (err == nil) != want {
			t.Errorf("%s: got %v, want it to exist: %t", name, err, want)
		}
	}
}
