// Package s3test gives tests a bucket on loopback, and a proxy to put before it.
package s3test

import (
	"bytes"
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

// Bucket exists on every server here.
const Bucket = "hourgate"

// The local cluster's credentials, which the fake also takes.
const (
	Key    = "hourgate"
	Secret = "hourgate-secret"
)

// UseDummyCredentials keeps this process and its children from any real account.
var UseDummyCredentials = sync.OnceFunc(func() {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": Key, "AWS_SECRET_ACCESS_KEY": Secret, "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "", "AWS_REGION": "us-east-1",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
})

// Fake returns an empty root on a server in this process.
func Fake(t testing.TB) config.Storage {
	memory := s3mem.New()
	if err := memory.CreateBucket(Bucket); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(takingEmptyParts(gofakes3.New(memory).Server()))
	t.Cleanup(server.Close)
	return At(server.URL)
}

// takingEmptyParts makes the fake take an upload whose one part is empty, as real stores do. It completes that
// upload with no part.
func takingEmptyParts(fake http.Handler) http.HandlerFunc {
	const emptyETag = "empty-part"
	return func(w http.ResponseWriter, r *http.Request) {
		switch ofUpload := r.URL.Query().Has("uploadId"); {
		case ofUpload && r.Method == http.MethodPut && r.ContentLength == 0:
			w.Header().Set("ETag", emptyETag)
			return
		case ofUpload && r.Method == http.MethodPost:
			parts, _ := io.ReadAll(r.Body)
			if bytes.Contains(parts, []byte(emptyETag)) {
				parts = []byte("<CompleteMultipartUpload></CompleteMultipartUpload>")
			}
			r.Body = io.NopCloser(bytes.NewReader(parts))
		}
		fake.ServeHTTP(w, r)
	}
}

// Real returns an empty root on the local cluster's versitygw.
func Real(t testing.TB) config.Storage { return At(testenv.S3(t)) }

// At returns a root that no other test or run uses.
func At(endpoint string) config.Storage {
	UseDummyCredentials()
	return config.Storage{Root: "s3://" + Bucket + "/tests/" + rand.Text(), S3: &config.S3{Endpoint: endpoint, PathStyle: true}}
}
