package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/hourgate/hourgate/internal/config"
)

// Records hold addresses and browsing history, so "others" get no access.
const (
	fileMode   fs.FileMode = 0o640
	folderMode fs.FileMode = 0o750
)

// ErrNoRoot is the fs.ErrNotExist that is about the root, and not about a keytab or the like.
var ErrNoRoot = fmt.Errorf("%w", fs.ErrNotExist)

var errNotFolder = errors.New("not a folder")

// Option changes how a root is opened.
type Option func(*settings)

type settings struct {
	identity
	hadoop map[string]string // Nil to read the files that the environment names.
}

// WithKerberos logs in to HDFS with a keytab. Nil changes nothing.
func WithKerberos(k *config.StorageKerberos) Option { return func(s *settings) { s.keytab = k } }

// WithHadoopConf stands in for the files in HADOOP_CONF_DIR. Nil changes nothing.
func WithHadoopConf(properties map[string]string) Option {
	return func(s *settings) { s.hadoop = properties }
}

// Open returns the store at root, which is a local path, a file:// URL or an hdfs:// URL. It makes
// the root if need be, and fails unless a file can be written there.
func Open(root string, options ...Option) (Store, error) {
	s, err := openBackend(root, settings{}, options)
	if err != nil {
		return nil, fmt.Errorf("storage root %q: %w", root, err)
	}
	if err := Probe(s, "."); err != nil {
		_ = s.Close()
		return nil, fmt.Errorf("storage root %s is not writable: %w", s.URL("."), err)
	}
	return s, nil
}

// OpenToRead is Open for a user who may only read. It changes nothing, and fails if there is no root.
// A user who cannot read the keytab goes by their own Kerberos ticket.
func OpenToRead(root string, options ...Option) (Store, error) {
	s, err := openBackend(root, settings{identity: identity{orTickets: true}}, options)
	if err != nil {
		return nil, fmt.Errorf("storage root %q: %w", root, err)
	}
	if _, err := s.Stat("."); err != nil {
		_ = s.Close()
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("storage root %s cannot be read: %w", s.URL("."), ErrNoRoot)
		}
		return nil, fmt.Errorf("storage root %s cannot be read: %w", s.URL("."), err)
	}
	return s, nil
}

func openBackend(root string, with settings, options []Option) (Store, error) {
	for _, option := range options {
		option(&with)
	}
	u, err := parseRoot(root)
	if err != nil {
		return nil, err
	}
	if u.Scheme == "hdfs" {
		return openHDFS(u, with, defaultTimeouts)
	}
	return openLocal(u.Path)
}

// RootURL is what URL(".") would give, without opening the store.
func RootURL(root string) (string, error) {
	u, err := parseRoot(root)
	if err != nil {
		return "", fmt.Errorf("storage root %q: %w", root, err)
	}
	if u.Scheme == "hdfs" {
		return "hdfs://" + u.Host + path.Join("/", u.Path), nil
	}
	return filepath.Abs(u.Path)
}

func parseRoot(root string) (*url.URL, error) {
	if root == "" {
		return nil, errors.New("it is empty; give a local path or an hdfs:// URL")
	}
	if !strings.Contains(root, "://") && !strings.HasPrefix(root, "hdfs:") && !strings.HasPrefix(root, "file:") {
		return &url.URL{Path: root}, nil
	}
	u, err := url.Parse(root)
	if err != nil {
		return nil, errors.Unwrap(err) // The wrapper only repeats the URL.
	}
	if u.Opaque != "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("want SCHEME://HOST/PATH, with no user, query or fragment")
	}
	switch u.Scheme {
	case "file":
		if u.Path == "" || u.Host != "" && u.Host != "localhost" {
			return nil, errors.New("a file URL has three slashes and a path, as in file:///srv/data")
		}
		return u, nil
	case "hdfs":
		return u, nil
	default:
		return nil, fmt.Errorf("unknown scheme %q; give a local path, file:// or hdfs://", u.Scheme)
	}
}

// Probe writes a file in a folder, because permission bits say nothing of a read-only mount, an ACL or
// a namenode in safe mode.
func Probe(s Store, dir string) error {
	if err := s.MkdirAll(dir); err != nil {
		return err
	}
	name := path.Join(dir, ".probe-"+rand.Text())
	if err := WriteFile(s, name, nil); err != nil {
		return err
	}
	return s.RemoveAll(name)
}

// resolve joins a name to the root, and refuses one that could lead out of it.
func resolve(root, name string) (string, error) {
	if !fs.ValidPath(name) {
		return "", fmt.Errorf("name %q is not a clean path inside the storage root: %w", name, fs.ErrInvalid)
	}
	return path.Join(root, name), nil
}

// resolveBelow is resolve for calls that must never move or delete the root itself.
func resolveBelow(root, name string) (string, error) {
	if name == "." {
		return "", fmt.Errorf("the storage root cannot be moved or deleted: %w", fs.ErrInvalid)
	}
	return resolve(root, name)
}
