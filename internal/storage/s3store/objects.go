package s3store

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/hourgate/hourgate/internal/storage/store"
)

// The names of the metadata on an object. The mark is random for each write. When a reply is lost and the
// second attempt is refused, it shows whether the first took effect.
const epochKey, markKey = "hourgate-epoch", "hourgate-write"

func versionOf(etag *string, metadata map[string]string) store.Version {
	epoch, _ := strconv.ParseInt(metadata[epochKey], 10, 64)
	return store.Version{ETag: aws.ToString(etag), Epoch: epoch}
}

func (s *Store) head(name string) (found *s3.HeadObjectOutput, err error) {
	err = s.call("s3:GetObject and s3:ListBucket", name, callLimit, func(ctx context.Context, key *string) (err error) {
		found, err = s.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: s.bucket, Key: key})
		return err
	})
	return found, err
}

// RequireAnObject returns fs.ErrNotExist if nothing is stored under the root.
func (s *Store) RequireAnObject() error {
	var found *s3.ListObjectsV2Output
	err := s.call("s3:ListBucket", ".", callLimit, func(ctx context.Context, key *string) (err error) {
		found, err = s.client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: s.bucket, Prefix: folderPrefix(*key), MaxKeys: new(int32(1))})
		return err
	})
	switch {
	case errors.Is(err, fs.ErrNotExist): // The store took the bucket's name for a key.
		return &failure{text: s.URL(".") + ": the store cannot list the bucket: storage.s3.endpoint must be the store's own address, without the bucket"}
	case err == nil && len(found.Contents) == 0:
		return fs.ErrNotExist
	}
	return err
}

// Stat of the root makes sure that the bucket can be listed. An empty root exists.
func (s *Store) Stat(name string) (fs.FileInfo, error) {
	if name == "." {
		return entry{name: ".", mode: fs.ModeDir}, store.UnlessAbsent(s.RequireAnObject())
	}
	found, err := s.head(name)
	if err != nil {
		return nil, err
	}
	return entry{name: path.Base(name), size: aws.ToInt64(found.ContentLength), modified: aws.ToTime(found.LastModified), version: versionOf(found.ETag, found.Metadata)}, nil
}

func (s *Store) Head(name string) (store.Version, error) {
	found, err := s.head(name)
	if err != nil {
		return store.Version{}, err
	}
	return versionOf(found.ETag, found.Metadata), nil
}

func (s *Store) Get(name string) ([]byte, store.Version, error) {
	r, err := s.open(name)
	if err != nil {
		return nil, store.Version{}, err
	}
	defer func() { _ = r.Close() }()
	data, err := io.ReadAll(r)
	return data, r.version, err
}

func (s *Store) PutIf(name string, data []byte, etag string, epoch int64) (store.Version, error) {
	return s.put(name, bytes.NewReader(data), &etag, epoch)
}

// put writes an object in one request: if etag is nil in any case, and otherwise as PutIf does.
func (s *Store) put(name string, body io.ReadSeeker, etag *string, epoch int64) (v store.Version, err error) {
	in := &s3.PutObjectInput{Bucket: s.bucket, Body: body, Metadata: map[string]string{markKey: rand.Text()}}
	if in.ServerSideEncryption, in.SSEKMSKeyId = s.encryption(); epoch != 0 {
		in.Metadata[epochKey] = strconv.FormatInt(epoch, 10)
	}
	if etag != nil && *etag == "" {
		in.IfNoneMatch = new("*")
	} else {
		in.IfMatch = etag
	}
	err = s.call("s3:PutObject", name, longCallLimit, func(ctx context.Context, key *string) error {
		in.Key = key
		written, err := s.client.PutObject(ctx, in)
		if err == nil {
			v = versionOf(written.ETag, in.Metadata)
		}
		return err
	})
	if errors.Is(err, store.ErrChanged) || errors.Is(err, fs.ErrNotExist) && in.IfMatch != nil {
		return s.confirm(name, in.Metadata[markKey], &failure{text: s.URL(name) + ": " + store.ErrChanged.Error(), kind: store.ErrChanged})
	}
	return v, err
}

// confirm returns the version of an object if it has a write's mark, and otherwise the refusal.
func (s *Store) confirm(name, mark string, refusal error) (store.Version, error) {
	found, err := s.head(name)
	switch {
	case err == nil && found.Metadata[markKey] == mark:
		return versionOf(found.ETag, found.Metadata), nil
	case err == nil || errors.Is(err, fs.ErrNotExist):
		return store.Version{}, refusal
	}
	return store.Version{}, err
}

func (s *Store) Copy(from, to string) error {
	source, err := store.Resolve(path.Join(*s.bucket, s.prefix), from)
	if err != nil {
		return err
	}
	// Stores differ on whether a plus sign in this header is a space, so everything but the slashes is escaped.
	escaped := strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(source))
	in := &s3.CopyObjectInput{Bucket: s.bucket, CopySource: &escaped}
	in.ServerSideEncryption, in.SSEKMSKeyId = s.encryption()
	return s.call("s3:GetObject and s3:PutObject", to, longCallLimit, func(ctx context.Context, key *string) error {
		in.Key = key
		_, err := s.client.CopyObject(ctx, in)
		return err
	})
}

func (s *Store) Delete(name string) error {
	err := s.call("s3:DeleteObject", name, callLimit, func(ctx context.Context, key *string) error {
		_, err := s.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: s.bucket, Key: key})
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// RemoveAll lists the bucket only if the name is no object.
func (s *Store) RemoveAll(name string) error {
	if _, err := store.ResolveBelow(s.prefix, name); err != nil {
		return err
	}
	if _, err := s.head(name); !errors.Is(err, fs.ErrNotExist) {
		return errors.Join(err, s.Delete(name))
	}
	tree, err := s.Tree(name)
	if err != nil {
		return err
	}
	return store.InParallel(tree, func(below string, _ int64) error { return s.Delete(path.Join(name, below)) })
}
