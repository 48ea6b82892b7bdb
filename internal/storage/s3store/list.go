package s3store

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// list returns what is below a folder, by names relative to it. With a delimiter that is its own entries, and
// without one every object. It leaves out the empty objects that some tools make for folders.
func (s *Store) list(dir string, delimiter *string) (entries []entry, err error) {
	err = s.call("s3:ListBucket", dir, longCallLimit, func(ctx context.Context, key *string) error {
		prefix := folderPrefix(*key)
		pages := s3.NewListObjectsV2Paginator(s.client, &s3.ListObjectsV2Input{Bucket: s.bucket, Prefix: prefix, Delimiter: delimiter})
		for pages.HasMorePages() {
			page, err := pages.NextPage(ctx)
			if err != nil {
				return err
			}
			for _, o := range page.Contents {
				if name := strings.TrimPrefix(*o.Key, *prefix); fs.ValidPath(name) {
					entries = append(entries, entry{name: name, size: aws.ToInt64(o.Size), modified: aws.ToTime(o.LastModified), version: versionOf(o.ETag, nil)})
				}
			}
			for _, folder := range page.CommonPrefixes {
				if name := strings.TrimSuffix(strings.TrimPrefix(*folder.Prefix, *prefix), "/"); fs.ValidPath(name) {
					entries = append(entries, entry{name: name, mode: fs.ModeDir})
				}
			}
		}
		return nil
	})
	return entries, err
}

func (s *Store) List(dir string) (infos []fs.FileInfo, err error) {
	entries, err := s.list(dir, new("/"))
	if err == nil && len(entries) == 0 && dir != "." {
		err = &failure{text: s.URL(dir) + ": no such folder", kind: fs.ErrNotExist}
	}
	if err != nil {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	for _, e := range slices.Compact(entries) {
		infos = append(infos, e)
	}
	return infos, nil
}

func (s *Store) Tree(dir string) (map[string]int64, error) {
	entries, err := s.list(dir, nil)
	sizes := make(map[string]int64, len(entries))
	for _, e := range entries {
		sizes[e.name] = e.size
	}
	return sizes, err
}
