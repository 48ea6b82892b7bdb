// Package s3store is the store.Bucket of Amazon S3, and of stores that speak its protocol.
package s3store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go/logging"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/storage/store"
)

const (
	// silence is how long one attempt may wait for an answer, or for more of it.
	silence = 15 * time.Second
	// callLimit is for a call with all its attempts, and longCallLimit for one that moves a segment or a part of one.
	callLimit     = 40 * time.Second
	longCallLimit = 10 * time.Minute
	attempts      = 8
	// connections is how many are kept open. A publish copies many files at once.
	connections = 64
)

// Store is one prefix of one bucket.
type Store struct {
	client   *s3.Client
	bucket   *string
	prefix   string // Empty, or without a slash at either end.
	settings config.S3
}

// Open sends no request. The root is s3://BUCKET or s3://BUCKET/PREFIX, and the settings may be nil.
func Open(root *url.URL, settings *config.S3) (*Store, error) {
	s := &Store{bucket: &root.Host, prefix: strings.Trim(path.Join("/", root.Path), "/"), settings: *cmp.Or(settings, &config.S3{})}
	if root.Host == "" || root.Port() != "" {
		return nil, errors.New("want s3://BUCKET/PREFIX; the address of a store other than AWS's goes in storage.s3.endpoint")
	}
	ctx, cancel := context.WithTimeout(context.Background(), callLimit)
	defer cancel()
	transport := awshttp.NewBuildableClient().WithDialerOptions(func(d *net.Dialer) { d.Timeout = 5 * time.Second }).
		WithTransportOptions(func(t *http.Transport) {
			t.ResponseHeaderTimeout, t.MaxIdleConns, t.MaxIdleConnsPerHost = silence, connections, connections
		})
	usual, err := awsconfig.LoadDefaultConfig(ctx, awsconfig.WithRegion(s.settings.Region), awsconfig.WithHTTPClient(transport), awsconfig.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, fmt.Errorf("read the AWS configuration: %w", err)
	}
	s.settings.Region = cmp.Or(usual.Region, "us-east-1")
	s.client = s3.NewFromConfig(usual, func(o *s3.Options) {
		o.Region, o.UsePathStyle, o.Retryer = s.settings.Region, s.settings.PathStyle, newRetryer()
		if s.settings.Endpoint != "" {
			o.BaseEndpoint = &s.settings.Endpoint
		}
		// Many stores refuse the SDK's newer checksums. Segments have their own, in the manifest.
		o.RequestChecksumCalculation, o.ResponseChecksumValidation = aws.RequestChecksumCalculationWhenRequired, aws.ResponseChecksumValidationWhenRequired
		o.ContinueHeaderThresholdBytes = -1
	})
	return s, nil
}

func newRetryer() aws.Retryer {
	return retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts, o.RateLimiter = attempts, ratelimit.None
		o.Backoff = retry.BackoffDelayerFunc(backoff)
		// AWS answers a race between two conditional writes with 409, which means "try again".
		o.Retryables = append(o.Retryables, retry.RetryableHTTPStatusCode{Codes: map[int]struct{}{http.StatusConflict: {}, http.StatusTooManyRequests: {}}})
	})
}

// call runs a request on a name's key. Permission is the IAM action that it needs.
func (s *Store) call(permission, name string, limit time.Duration, request func(ctx context.Context, key *string) error) error {
	key, err := store.Resolve(s.prefix, name)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	if err := request(ctx, &key); err != nil {
		return s.explain(permission, name, err)
	}
	return nil
}

// folderPrefix is what the keys below a key begin with.
func folderPrefix(key string) *string {
	if key == "." {
		return new("")
	}
	return new(key + "/")
}

func (s *Store) encryption() (types.ServerSideEncryption, *string) {
	return types.ServerSideEncryption(s.settings.Encryption), optional(s.settings.KMSKey)
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func (s *Store) URL(name string) string { return "s3://" + path.Join(*s.bucket, s.prefix, name) }
func (s *Store) Close() error           { return nil }

func (s *Store) MkdirAll(dir string) error {
	_, err := store.Resolve(s.prefix, dir)
	return err
}

// entry describes an object or a folder.
type entry struct {
	name     string
	size     int64
	modified time.Time
	mode     fs.FileMode
	version  store.Version
}

func (e entry) Name() string       { return e.name }
func (e entry) Size() int64        { return e.size }
func (e entry) Mode() fs.FileMode  { return e.mode }
func (e entry) ModTime() time.Time { return e.modified }
func (e entry) IsDir() bool        { return e.mode.IsDir() }
func (e entry) Sys() any           { return e.version }
