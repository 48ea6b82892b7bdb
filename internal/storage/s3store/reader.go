package s3store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/hourgate/hourgate/internal/storage/store"
)

// reader streams one version of an object. After a cut connection or a seek it asks for the rest.
type reader struct {
	store   *Store
	name    string
	version store.Version // Zero until the first answer.
	size    int64

	offset int64
	end    int64 // Where to stop, or 0 for the object's end.
	body   io.ReadCloser
	cancel context.CancelFunc
}

func (s *Store) Open(name string) (store.Reader, error) {
	r, err := s.open(name)
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (s *Store) open(name string) (*reader, error) {
	r := &reader{store: s, name: name}
	return r, r.request()
}

func (r *reader) request() error {
	in := &s3.GetObjectInput{Bucket: r.store.bucket, IfMatch: optional(r.version.ETag)}
	if in.IfMatch != nil {
		in.Range = new(fmt.Sprintf("bytes=%d-%d", r.offset, r.limit()-1))
	}
	// The body outlives the call, so the call's own limit ends only the wait for the answer.
	err := r.store.call("s3:GetObject and s3:ListBucket", r.name, callLimit, func(waiting context.Context, key *string) error {
		ctx, cancel := context.WithCancel(context.Background())
		defer context.AfterFunc(waiting, cancel)()
		in.Key = key
		got, err := r.store.client.GetObject(ctx, in)
		if err != nil {
			cancel()
			return err
		}
		if r.body, r.cancel = got.Body, cancel; in.IfMatch == nil {
			r.version, r.size = versionOf(got.ETag, got.Metadata), aws.ToInt64(got.ContentLength)
		} else if aws.ToString(got.ETag) != r.version.ETag { // Not every store honours the condition.
			_ = r.Close()
		}
		return nil
	})
	if in.IfMatch != nil && (err == nil && r.body == nil || errors.Is(err, store.ErrChanged) || errors.Is(err, fs.ErrNotExist)) {
		return fmt.Errorf("%s: %w", r.store.URL(r.name), store.ErrReplaced)
	}
	return err
}

func (r *reader) limit() int64 {
	if r.end == 0 {
		return r.size
	}
	return min(r.end, r.size)
}

func (r *reader) Read(p []byte) (int, error) {
	if r.offset >= r.limit() {
		return 0, io.EOF
	}
	for attempt := 1; len(p) > 0; attempt++ {
		if r.body == nil {
			if err := r.request(); err != nil {
				return 0, err
			}
		}
		watchdog := time.AfterFunc(silence, r.cancel)
		n, err := r.body.Read(p)
		watchdog.Stop()
		if r.offset += int64(n); err != nil {
			_ = r.Close()
		}
		if n > 0 {
			return n, nil
		} else if err != nil && attempt >= attempts {
			// Not wrapped: a decoder would take io.ErrUnexpectedEOF for a file that is cut short.
			return 0, &failure{text: fmt.Sprintf("%s: the connection keeps breaking at byte %d: %v", r.store.URL(r.name), r.offset, err)}
		}
	}
	return 0, nil
}

func (r *reader) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, fs.ErrInvalid
	} else if len(p) == 0 {
		return 0, nil
	}
	part := &reader{store: r.store, name: r.name, version: r.version, size: r.size, offset: offset, end: offset + int64(len(p))}
	defer func() { _ = part.Close() }()
	n, err := io.ReadFull(part, p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

func (r *reader) Seek(offset int64, whence int) (int64, error) {
	offset += map[int]int64{io.SeekCurrent: r.offset, io.SeekEnd: r.size}[whence]
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	if offset != r.offset {
		r.offset, _ = offset, r.Close()
	}
	return offset, nil
}

// Close drops the connection that is open, if any.
func (r *reader) Close() error {
	if r.body != nil {
		_ = r.body.Close()
		r.cancel()
		r.body = nil
	}
	return nil
}
