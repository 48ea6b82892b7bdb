package icebergtable

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/table"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/storage/backend"
	"github.com/hourgate/hourgate/internal/storage/store"
)

// load returns the table, and makes it first if it is absent.
func (s *session) load(ctx context.Context) (*table.Table, error) {
	t, err := s.catalog.LoadTable(ctx, s.name)
	if isAbsent(err) {
		location, notFound := s.unusedLocation()
		if notFound != nil {
			return nil, notFound
		}
		notMade := s.create(ctx, location) // Another writer may have been first, and catalogs differ in how they say so.
		if t, err = s.catalog.LoadTable(ctx, s.name); isAbsent(err) && notMade != nil {
			return nil, fmt.Errorf("create the table at %s: %w", location, notMade)
		}
	}
	if err != nil {
		return nil, err
	}
	return t, s.requireUsable(t.Metadata())
}

func isAbsent(err error) bool {
	return errors.Is(err, catalog.ErrNoSuchTable) || errors.Is(err, catalog.ErrNoSuchNamespace)
}

// maxLocations is how often a table of one name may have been dropped or renamed with its files left.
const maxLocations = 100

// unusedLocation passes over the folders of earlier tables of the same name. One may only have been renamed, and
// would lose its files to this table's clean-up.
func (s *session) unusedLocation() (string, error) {
	root, err := backend.OpenToRead(s.Root, backend.WithLogin(s.Kerberos, s.S3))
	if err != nil {
		return "", err
	}
	defer root.Close()
	folder := s.Iceberg.Folder()
	for n := 2; n <= maxLocations; n++ {
		if files, err := store.ListOrNone(root, path.Join(folder, "metadata")); len(files) == 0 {
			return s.url(folder), err
		}
		folder = fmt.Sprintf("%s-%d", s.Iceberg.Folder(), n)
	}
	return "", fmt.Errorf("%s and the folders numbered after it hold other tables: delete those that were dropped", s.url(s.Iceberg.Folder()))
}

func (s *session) create(ctx context.Context, location string) error {
	var noNamespace error
	for levels := 1; levels < len(s.name); levels++ {
		if err := s.catalog.CreateNamespace(ctx, s.name[:levels], nil); !errors.Is(err, catalog.ErrNamespaceAlreadyExists) {
			noNamespace = err // The login may be allowed to create tables in it all the same.
		}
	}
	schema, err := iceberg.AssignFreshSchemaIDs(iceberg.NewSchema(0, s.wanted()...), nil)
	if err != nil {
		return err
	}
	spec, err := iceberg.NewPartitionSpecOpts(iceberg.WithSpecID(0),
		iceberg.AddPartitionFieldByName(config.SourceColumn, config.SourceColumn, iceberg.IdentityTransform{}, schema, nil),
		iceberg.AddPartitionFieldByName(config.HourColumn, config.HourColumn, iceberg.IdentityTransform{}, schema, nil))
	if err != nil {
		return err
	}
	_, err = s.catalog.CreateTable(ctx, s.name, schema, catalog.WithLocation(location), catalog.WithPartitionSpec(&spec),
		catalog.WithProperties(iceberg.Properties{"format-version": "2", "write.metadata.delete-after-commit.enabled": "true"}))
	if err != nil {
		return errors.Join(err, noNamespace)
	}
	return nil
}

func (s *session) requireUsable(m table.Metadata) error {
	name, inRoot := s.nameOf(m.Location())
	switch top, _, _ := strings.Cut(name, "/"); {
	case !inRoot:
		return fmt.Errorf("it is at %s, and hourgate writes only under storage.root, %s: name a new table, or one that is there", m.Location(), s.Root)
	case slices.Contains([]string{"_hourgate", "quarantine", "stats", "raw"}, top):
		return fmt.Errorf("it is at %s, where hourgate keeps and deletes other files: name a new table", m.Location())
	case m.Version() != 2:
		return fmt.Errorf("it has version %d of Iceberg's format, and hourgate writes only version 2", m.Version())
	case !isByHour(m, m.DefaultPartitionSpec()):
		return errPartitions
	}
	return nil
}

var errPartitions = fmt.Errorf("it must be partitioned by %s and %s alone, in that order and with no transform, or an hour could not be replaced: restore that, and rewrite the files that were partitioned otherwise",
	config.SourceColumn, config.HourColumn)

// isByHour reports whether a partition spec is the one that hourgate makes.
func isByHour(m table.Metadata, id int) bool {
	spec := m.PartitionSpecByID(id)
	if spec == nil || spec.NumFields() != 2 {
		return false
	}
	for i, column := range []string{config.SourceColumn, config.HourColumn} {
		field := spec.Field(i)
		if name, _ := m.CurrentSchema().FindColumnName(field.SourceIDs[0]); name != column || !field.Transform.Equals(iceberg.IdentityTransform{}) {
			return false
		}
	}
	return true
}

// url gives a local path its scheme, or a cluster would look for it in HDFS.
func (s *session) url(name string) string {
	if strings.HasPrefix(s.Root, "/") {
		return "file://" + path.Join(s.Root, name)
	}
	return strings.TrimSuffix(s.Root, "/") + "/" + name
}

// otherSpellings are those that Hadoop's clients give the same file.
var otherSpellings = strings.NewReplacer("file:///", "/", "file:/", "/", "s3a://", "s3://", "s3n://", "s3://")

// nameOf returns a file's name under the storage root, if it is there.
func (s *session) nameOf(url string) (name string, inRoot bool) {
	return strings.CutPrefix(strings.TrimSuffix(otherSpellings.Replace(url), "/"), strings.TrimSuffix(s.Root, "/")+"/")
}
