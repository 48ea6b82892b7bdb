package webhook

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

func TestAnswers(t *testing.T) {
	raw := func(answer func(*http.Request) string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			connection, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprint(connection, answer(r))
			_ = connection.Close()
		}
	}
	for name, c := range map[string]struct {
		handler             http.HandlerFunc
		want                string
		timeout, retryAfter time.Duration
	}{
		"no content": {handler: func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) }},
		"user in the URL": {handler: func(w http.ResponseWriter, r *http.Request) {
			if user, password, _ := r.BasicAuth(); user != "hidden" || password != "hidden2" || r.URL.RawQuery != "token=hidden" {
				w.WriteHeader(http.StatusUnauthorized)
			}
		}},
		"endless body": {handler: func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; {
				_, err = w.Write(make([]byte, 4096))
			}
		}},
		"redirect": {want: "307, and redirects are not followed", handler: func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/moved" {
				http.Redirect(w, r, "/moved?token=hidden", http.StatusTemporaryRedirect)
			}
		}},
		"refusal": {want: "404 Not Found", handler: func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.RequestURI, http.StatusNotFound) }},
		"come back in a year": {want: "429", retryAfter: longestRetryAfter, handler: func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "31536000")
			w.WriteHeader(http.StatusTooManyRequests)
		}},
		"silence": {want: "no answer within 50ms", timeout: 50 * time.Millisecond, handler: func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		}},
		"huge headers": {want: "headers exceeded", handler: func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Padding", strings.Repeat("x", 2*maxResponseHeaders))
		}},
		"echo":    {want: "malformed HTTP", handler: raw(func(r *http.Request) string { return "POST " + r.RequestURI + " HTTP/1.1\r\n\r\n" })},
		"hang up": {want: "EOF", handler: raw(func(*http.Request) string { return "" })},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(c.handler)
			defer server.Close()
			url := strings.Replace(server.URL, "//", "//hidden:hidden2@", 1) + "/hidden?token=hidden"
			retryAfter, err := post(t.Context(), &config.Webhook{URL: url, Timeout: cmp.Or(c.timeout, time.Minute)}, "1", []byte("{}"))
			if text := fmt.Sprint(err); !strings.Contains(text, cmp.Or(c.want, "<nil>")) || strings.Contains(text, "hidden") || retryAfter != c.retryAfter {
				t.Errorf("got %q and a wait of %s, want %q and %s", text, retryAfter, c.want, c.retryAfter)
			}
		})
	}
}

func TestCredentialsAreReadForEachAttempt(t *testing.T) {
	oldSecret, newSecret := "whsec_"+strings.Repeat("b2xk", 8), "whsec_"+strings.Repeat("bmV3", 8)
	verifier, err := standardwebhooks.NewWebhook(newSecret)
	check(t, err)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Header.Get("Authorization") != "Bearer token" {
			w.WriteHeader(http.StatusUnauthorized)
		} else if verifier.Verify(body, r.Header) != nil {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	authority := testenv.NewAuthority(t)
	issued := authority.Issue("receiver")
	certificate, err := tls.LoadX509KeyPair(issued, issued)
	check(t, err)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	server.StartTLS()
	defer server.Close()

	w := &config.Webhook{URL: server.URL, Timeout: time.Minute, SecretFile: filepath.Join(t.TempDir(), "secret")}
	attempt := func(want string) {
		t.Helper()
		if _, err := post(t.Context(), w, "text/2026-03-01T14/1/partition-good", []byte("{}")); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	attempt("no such file")
	check(t, os.WriteFile(w.SecretFile, []byte(oldSecret), 0o600))
	attempt("failed to verify certificate")
	w.CAFile = authority.File
	attempt("401")
	w.AuthorizationFile = filepath.Join(t.TempDir(), "authorization")
	check(t, os.WriteFile(w.AuthorizationFile, []byte("Bearer token\n"), 0o600))
	attempt("403")
	check(t, os.WriteFile(w.SecretFile, []byte(oldSecret+"\n"+newSecret+"\n"), 0o600))
	attempt("<nil>")
}
