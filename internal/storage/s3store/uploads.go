package s3store

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/hourgate/hourgate/internal/storage/store"
)

func (s *Store) Begin(name string, data []byte) (store.Upload, error) {
	u, err := s.begin(name)
	if err == nil {
		if err = s.addPart(&u, bytes.NewReader(data)); err != nil {
			_ = s.Abort(u) // It can never be completed, so it does no harm if it stays.
		}
	}
	return u, err
}

func (s *Store) begin(name string) (u store.Upload, err error) {
	u = store.Upload{Name: name, Mark: rand.Text()}
	in := &s3.CreateMultipartUploadInput{Bucket: s.bucket, Metadata: map[string]string{markKey: u.Mark}}
	in.ServerSideEncryption, in.SSEKMSKeyId = s.encryption()
	err = s.call("s3:PutObject", name, callLimit, func(ctx context.Context, key *string) error {
		in.Key = key
		begun, err := s.client.CreateMultipartUpload(ctx, in)
		if err == nil {
			u.ID = aws.ToString(begun.UploadId)
		}
		return err
	})
	return u, err
}

func (s *Store) addPart(u *store.Upload, body io.ReadSeeker) error {
	return s.call("s3:PutObject", u.Name, longCallLimit, func(ctx context.Context, key *string) error {
		part, err := s.client.UploadPart(ctx, &s3.UploadPartInput{Bucket: s.bucket, Key: key, UploadId: &u.ID, PartNumber: new(int32(len(u.Parts) + 1)), Body: body})
		if err == nil {
			u.Parts = append(u.Parts, aws.ToString(part.ETag))
		}
		return err
	})
}

// Complete always reads the object back: on AWS, a delete since the upload began can win though this succeeds.
func (s *Store) Complete(u store.Upload) error {
	var parts []types.CompletedPart
	for i := range u.Parts {
		parts = append(parts, types.CompletedPart{ETag: &u.Parts[i], PartNumber: new(int32(i + 1))})
	}
	err := s.call("s3:PutObject", u.Name, longCallLimit, func(ctx context.Context, key *string) error {
		_, err := s.client.CompleteMultipartUpload(ctx, &s3.CompleteMultipartUploadInput{
			Bucket: s.bucket, Key: key, UploadId: &u.ID, MultipartUpload: &types.CompletedMultipartUpload{Parts: parts},
		})
		return err
	})
	if err == nil || errors.Is(err, errNoUpload) || errors.Is(err, fs.ErrNotExist) {
		err = &failure{text: s.URL(u.Name) + ": the upload was aborted, or the object was deleted or replaced meanwhile", kind: store.ErrChanged}
	}
	_, err = s.confirm(u.Name, u.Mark, err)
	return err
}

// Abort returns nil for an upload that is already over.
func (s *Store) Abort(u store.Upload) error {
	err := s.call("s3:AbortMultipartUpload", u.Name, callLimit, func(ctx context.Context, key *string) error {
		_, err := s.client.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: s.bucket, Key: key, UploadId: &u.ID})
		return err
	})
	if errors.Is(err, errNoUpload) || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (s *Store) Unfinished(dir string) (uploads []store.Upload, err error) {
	err = s.call("s3:ListBucketMultipartUploads", dir, longCallLimit, func(ctx context.Context, key *string) error {
		prefix := folderPrefix(*key)
		pages := s3.NewListMultipartUploadsPaginator(s.client, &s3.ListMultipartUploadsInput{Bucket: s.bucket, Prefix: prefix})
		for pages.HasMorePages() {
			page, err := pages.NextPage(ctx)
			if err != nil {
				return err
			}
			for _, u := range page.Uploads {
				if name, below := strings.CutPrefix(aws.ToString(u.Key), *prefix); below && fs.ValidPath(name) {
					uploads = append(uploads, store.Upload{Name: path.Join(dir, name), ID: aws.ToString(u.UploadId)})
				}
			}
		}
		return nil
	})
	if errors.Is(err, errNoUpload) { // Some stores say so when there are none.
		return nil, nil
	}
	return uploads, err
}
