package camuscheck

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/hourgate/hourgate/internal/jobconf"
	"github.com/hourgate/hourgate/internal/store"
)

const confDirVariable = "HADOOP_CONF_DIR"

// site holds the properties of core-site.xml and hdfs-site.xml.
type site map[string]string

// readSite passes over a missing file only if the user did not name it.
func readSite(coreFile, hdfsFile string) (site, error) {
	dir := cmp.Or(os.Getenv(confDirVariable), "/etc/hadoop/conf")
	s := site{}
	for _, file := range []struct{ given, usual string }{{coreFile, "core-site.xml"}, {hdfsFile, "hdfs-site.xml"}} {
		properties, err := jobconf.Read(cmp.Or(file.given, filepath.Join(dir, file.usual)))
		if err != nil && (file.given != "" || !errors.Is(err, fs.ErrNotExist)) {
			return nil, fmt.Errorf("read Hadoop's %s: %w", file.usual, err)
		}
		maps.Copy(s, properties)
	}
	return s, nil
}

// qualify puts a path that names no file system, or no namenode, on the default one.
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
	return strings.TrimSpace(cmp.Or(s["fs.defaultFS"], s["fs.default.name"]))
}

// open makes nothing under the root. The store finds nameservices and Kerberos settings only through
// HADOOP_CONF_DIR, while the options name files anywhere, so it is lent a folder that holds them.
func (s site) open(root string) (store.Store, error) {
	if !strings.HasPrefix(root, "hdfs:") {
		return store.OpenToRead(root)
	}
	dir, err := os.MkdirTemp("", "hourgate-camus-")
	if err != nil {
		return nil, fmt.Errorf("make a temporary folder: %s", err.Error()) // Wrapped, it could pass for an absent root.
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := s.write(filepath.Join(dir, "core-site.xml")); err != nil {
		return nil, err
	}
	before := os.Getenv(confDirVariable)
	if err := os.Setenv(confDirVariable, dir); err != nil {
		return nil, err
	}
	defer func() { _ = os.Setenv(confDirVariable, before) }()
	return store.OpenToRead(root)
}

func (s site) write(file string) error {
	type property struct {
		Name  string `xml:"name"`
		Value string `xml:"value"`
	}
	var document struct {
		XMLName    xml.Name   `xml:"configuration"`
		Properties []property `xml:"property"`
	}
	for name, value := range s {
		document.Properties = append(document.Properties, property{name, strings.TrimSpace(value)})
	}
	data, err := xml.Marshal(document)
	if err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o600)
}
