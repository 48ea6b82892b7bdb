//go:build real

package icebergtable

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/hourgate/hourgate/internal/config"
	protocol "github.com/hourgate/hourgate/internal/storage/iceberg"
	"github.com/hourgate/hourgate/internal/test/s3test"
)

// signedForGlue signs the request's signed headers and its body again, and compares.
func signedForGlue(r *http.Request) bool {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	names := regexp.MustCompile(`SignedHeaders=([^,]+)`).FindStringSubmatch(r.Header.Get("Authorization"))
	at, err := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
	if names == nil || err != nil {
		return false
	}
	again, _ := http.NewRequestWithContext(r.Context(), r.Method, "http://"+r.Host+r.URL.RequestURI(), bytes.NewReader(body))
	for name := range strings.SplitSeq(names[1], ";") {
		if name != "host" && name != "content-length" {
			again.Header[http.CanonicalHeaderKey(name)] = r.Header.Values(name)
		}
	}
	credentials := aws.Credentials{AccessKeyID: s3test.Key, SecretAccessKey: s3test.Secret}
	err = v4.NewSigner().SignHTTP(r.Context(), credentials, again, fmt.Sprintf("%x", sha256.Sum256(body)), "glue", "eu-west-1", at)
	return err == nil && again.Header.Get("Authorization") == r.Header.Get("Authorization")
}

// The real catalog has no logins, so a proxy asks for them.
func guard(w http.ResponseWriter, r *http.Request, pass http.Handler) {
	switch {
	case r.URL.Path == "/v1/oauth/tokens":
		w.Header().Set("Content-Type", "application/json")
		id, secret, inHeader := r.BasicAuth()
		if !inHeader {
			id, secret = r.FormValue("client_id"), r.FormValue("client_secret")
		}
		if id != "hourgate" || secret != "right-secret" || r.FormValue("scope") != "catalog" {
			http.Error(w, `{"error": "invalid_client"}`, http.StatusUnauthorized)
			return
		}
		_, _ = io.WriteString(w, `{"access_token": "right-secret", "token_type": "Bearer", "expires_in": 3600}`)
	case r.Header.Get("Authorization") == "Bearer right-secret" || signedForGlue(r):
		pass.ServeHTTP(w, r)
	default:
		http.Error(w, `{"error": {"message": "who are you?", "type": "NotAuthorizedException", "code": 401}}`, http.StatusUnauthorized)
	}
}

func TestRealLogins(t *testing.T) {
	s3test.UseDummyCredentials()
	w := newWorld(t, localRoot(t))
	w.Iceberg.Catalog = catalogBehind(t, guard)
	secret := func(text string) string {
		file := filepath.Join(t.TempDir(), "secret")
		w.must(os.WriteFile(file, []byte(text), 0o600))
		return file
	}
	oauth := func(text string) *config.OAuth {
		return &config.OAuth{ClientID: "hourgate", ClientSecretFile: secret(text), Scope: "catalog"}
	}
	for _, c := range []struct {
		login   config.Iceberg
		refusal string
	}{
		{config.Iceberg{TokenFile: secret("right-secret\r\n")}, ""},
		{config.Iceberg{OAuth: oauth("\ufeffright-secret\n")}, ""},
		{config.Iceberg{SigV4: &config.SigV4{Region: "eu-west-1", Service: "glue"}}, ""},
		{config.Iceberg{}, "the catalog refused the login"},
		{config.Iceberg{TokenFile: secret("wrong-secret")}, "the catalog refused the login"},
		{config.Iceberg{TokenFile: secret("\n")}, "must hold one line"},
		{config.Iceberg{OAuth: oauth("wrong-secret")}, "check iceberg.oauth"},
		{config.Iceberg{SigV4: &config.SigV4{Region: "us-east-1", Service: "glue"}}, "the catalog refused the login"},
	} {
		request := w.request(protocol.Publish, "text", h0, 1)
		request.Iceberg.TokenFile, request.Iceberg.OAuth, request.Iceberg.SigV4 = c.login.TokenFile, c.login.OAuth, c.login.SigV4
		said := ""
		if _, err := answer(t.Context(), request); err != nil {
			said = explain(err).Error()
		}
		if (said == "") != (c.refusal == "") || !strings.Contains(said, c.refusal) || strings.Contains(said, "-secret") {
			t.Errorf("with %+v: got %q, want %q", c.login, said, c.refusal)
		}
	}
}
