package s3store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/hourgate/hourgate/internal/storage/store"
)

// errNoUpload means that an upload has been completed or aborted.
var errNoUpload = errors.New("the upload is over")

// backoff doubles from 50 ms to about 6 s.
func backoff(attempt int, _ error) (time.Duration, error) {
	longest := 50 * time.Millisecond << min(attempt, 7)
	return longest/2 + rand.N(longest/2), nil
}

// failure is one line that names its cause. It matches the error that callers branch on, if there is one.
type failure struct {
	text string
	kind error
}

func (f *failure) Error() string { return f.text }
func (f *failure) Unwrap() error { return f.kind }

// explain replaces the SDK's long errors, which may also quote a key id or a signed request.
func (s *Store) explain(permission, name string, err error) error {
	fail := func(kind error, format string, args ...any) error {
		return &failure{text: s.URL(name) + ": " + strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "), kind: kind}
	}
	var code, message, bucketRegion string
	var status int
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		code, message = refusal.ErrorCode(), refusal.ErrorMessage()
	}
	if answer, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && answer.Response != nil && answer.Response.Response != nil {
		status, bucketRegion = answer.HTTPStatusCode(), answer.Response.Header.Get("X-Amz-Bucket-Region")
	}
	_, unsigned := errors.AsType[*v4.SigningError](err)
	sending, unsent := errors.AsType[*url.Error](err)
	switch {
	case errors.Is(err, fs.ErrInvalid):
		return err
	case unsigned || strings.Contains(err.Error(), "get identity"):
		return fail(fs.ErrPermission, "no AWS credentials were found: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or give the machine a role")
	case code == "NoSuchBucket" || code == "InvalidBucketName":
		return fail(nil, "there is no bucket %q: correct storage.root, or create the bucket", *s.bucket)
	case bucketRegion != "" && bucketRegion != s.settings.Region && status >= 300:
		return fail(nil, "the bucket is in region %s, not %s: set storage.s3.region", bucketRegion, s.settings.Region)
	case code == "AuthorizationHeaderMalformed" || code == "PermanentRedirect" || code == "InvalidRegion":
		return fail(nil, "the store does not accept region %s: set storage.s3.region (%.200s)", s.settings.Region, message)
	case code == "InvalidAccessKeyId":
		return fail(fs.ErrPermission, "the store does not know the access key: check AWS_ACCESS_KEY_ID or the profile")
	case code == "SignatureDoesNotMatch":
		return fail(fs.ErrPermission, "the store refused the signature: check AWS_SECRET_ACCESS_KEY or the profile")
	case code == "ExpiredToken" || code == "InvalidToken":
		return fail(fs.ErrPermission, "the session token has expired or is wrong: renew the credentials")
	case code == "RequestTimeTooSkewed":
		return fail(nil, "this machine's clock is too far from the store's")
	case status == http.StatusForbidden:
		return fail(fs.ErrPermission, "access is denied: the credentials need %s here, and any KMS key's permissions", permission)
	case code == "NoSuchUpload":
		return fail(errNoUpload, "the upload was completed or aborted")
	case status == http.StatusNotFound:
		return fail(fs.ErrNotExist, "no such object")
	case status == http.StatusPreconditionFailed:
		return fail(store.ErrChanged, "%v", store.ErrChanged)
	case status >= 300:
		return fail(nil, "%s was answered with %d %s: %.200s", permission, status, code, message)
	case errors.Is(err, context.DeadlineExceeded):
		return fail(nil, "the store did not answer %s in time", permission)
	case unsent:
		return fail(nil, "cannot reach the store; check storage.s3.endpoint and path_style: %v", sending.Err)
	}
	return fail(nil, "%s: %.300v", permission, err)
}
