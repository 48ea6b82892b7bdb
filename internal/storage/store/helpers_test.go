package store

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, root string) Store {
	t.Helper()
	s, err := Open(root)
	ok(t, err)
	t.Cleanup(func() { ok(t, s.Close()) })
	return s
}

func put(t *testing.T, s Store, name, content string) {
	t.Helper()
	ok(t, s.MkdirAll(path.Dir(name)))
	ok(t, WriteFile(s, name, []byte(content)))
}

// useHadoopConf points HADOOP_CONF_DIR at these properties alone.
func useHadoopConf(t *testing.T, properties map[string]string) {
	var xml strings.Builder
	for name, value := range properties {
		xml.WriteString("<property><name>" + name + "</name><value>" + value + "</value></property>")
	}
	dir := t.TempDir()
	ok(t, os.WriteFile(filepath.Join(dir, "hdfs-site.xml"), []byte("<configuration>"+xml.String()+"</configuration>"), 0o600))
	t.Setenv("HADOOP_CONF_DIR", dir)
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("error is %v, want %v", got, want)
	}
}

func wantOneLine(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "\n") {
		t.Errorf("error is %v, want one line with %q", err, cause)
	}
}

func wantContent(t *testing.T, s Store, name, want string) {
	t.Helper()
	got, err := ReadFile(s, name)
	ok(t, err)
	if string(got) != want {
		t.Errorf("%s holds %d bytes, %.20q; want %d, %.20q", name, len(got), got, len(want), want)
	}
}

func wantEntries(t *testing.T, s Store, dir string, want ...string) {
	t.Helper()
	infos, err := s.List(dir)
	ok(t, err)
	var got []string
	for _, info := range infos {
		got = append(got, info.Name())
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s holds %q, want %q", dir, got, want)
	}
}
