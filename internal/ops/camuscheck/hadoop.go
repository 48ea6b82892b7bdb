package camuscheck

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/hourgate/hourgate/internal/hadoop/jobconf"
	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/storage/store"
)

const confDirVariable = "HADOOP_CONF_DIR"

// site holds the properties of core-site.xml and hdfs-site.xml.
type site map[string]string

// readSite reads the two files. A missing one is an error only if the user named it.
func readSite(coreFile, hdfsFile string) (site, error) {
	dir := cmp.Or(os.Getenv(confDirVariable), "/etc/hadoop/conf")
	s := site{}
	for _, file := range []struct{ given, usual string }{{coreFile, "core-site.xml"}, {hdfsFile, "hdfs-site.xml"}} {
		properties, err := jobconf.Read(cmp.Or(file.given, filepath.Join(dir, file.usual)))
		if err != nil && (file.given != "" || !errors.Is(err, fs.ErrNotExist)) {
			return nil, fmt.Errorf("read Hadoop's %s: %w", file.usual, err)
		}
		for name, value := range properties {
			s[name] = strings.TrimSpace(value)
		}
	}
	return s, nil
}

// qualify completes a path that has no scheme or no namenode, using the default file system.
func (s site) qualify(path string) (string, error) {
	if rest, ok := strings.CutPrefix(path, "hdfs:///"); ok {
		if !strings.HasPrefix(s.defaultFS(), "hdfs://") {
			return "", fmt.Errorf("%s names no namenode, and neither does fs.defaultFS; see --hadoop-core-site-file", path)
		}
		path = "/" + rest
	}
	if strings.Contains(path, ":/") || s.defaultFS() == "" || strings.HasPrefix(s.defaultFS(), "file:") {
		return path, nil
	}
	if !strings.HasPrefix(path, "/") {
		return "", fmt.Errorf("%q must be an absolute path on %s", path, s.defaultFS())
	}
	u, err := url.Parse(s.defaultFS())
	if err != nil || u.Host == "" {
		return "", fmt.Errorf("fs.defaultFS is %q; want hdfs://HOST:PORT or hdfs://NAMESERVICE", s.defaultFS())
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: path}).String(), nil
}

func (s site) defaultFS() string {
	return cmp.Or(s["fs.defaultFS"], s["fs.default.name"])
}

// open opens the storage at root, without creating anything in it.
func (s site) open(root string) (store.Store, error) {
	return backend.OpenToRead(root, backend.WithHadoopConf(s))
}
