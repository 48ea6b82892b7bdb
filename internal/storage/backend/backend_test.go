package backend

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hourgate/hourgate/internal/storage/store"
	"github.com/hourgate/hourgate/internal/storage/storetest"
)

func open(t *testing.T, root string) store.Store {
	t.Helper()
	s, err := Open(root)
	storetest.OK(t, err)
	t.Cleanup(func() { storetest.OK(t, s.Close()) })
	return s
}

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
	storetest.OK(t, os.WriteFile(file, nil, 0o600))
	for root, cause := range map[string]string{
		"":                           "empty",
		file:                         "not a directory",
		file + "/below":              "not a directory",
		"gs://bucket/data":           `unknown scheme "gs"`,
		"s3a://bucket/data":          "write s3://",
		"s3://127.0.0.1:9000/bucket": "storage.s3.endpoint",
		"file://data":                "three slashes",
		"hdfs:///data":               "hdfs://HOST:PORT/PATH",
		"hdfs://host:port/":          "invalid port",
		"hdfs://me@127.0.0.1/":       "no user",
	} {
		_, err := Open(root)
		storetest.WantOneLine(t, err, cause)
	}
	_, err := Open("s3://key:secret@bucket/data")
	storetest.WantOneLine(t, err, `"s3://bucket/data"`)
}
