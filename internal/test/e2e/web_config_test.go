package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"github.com/hourgate/hourgate/internal/test/testenv"
)

func (r *rig) webConfig(text string) string {
	file := filepath.Join(r.TempDir(), "web.yml")
	must(r.T, os.WriteFile(file, []byte(text), 0o600))
	r.http = fmt.Sprintf(", web_config_file: %q", file)
	return file
}

func TestEveryRouteNeedsTLSAndALogin(t *testing.T) {
	r, authority := newRig(t, 1), testenv.NewAuthority(t)
	hash, err := bcrypt.GenerateFromPassword([]byte("sesame"), bcrypt.MinCost)
	must(t, err)
	r.webConfig(fmt.Sprintf("tls_server_config: {cert_file: %[1]q, key_file: %[1]q}\nbasic_auth_users: {oncall: %q}\n", authority.Issue("hourgate"), hash))
	daemon := r.start()

	pem, err := os.ReadFile(authority.File)
	must(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(pem)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}}
	defer client.CloseIdleConnections()
	for _, path := range []string{"/", "/page/main.js", "/metrics", "/healthz", "/api/v1/sources", "/api/v1/sources/text/hours", "/api/v1/events"} {
		for login, want := range map[string]int{"": 401, "oncall:wrong@": 401, "oncall:sesame@": 200} {
			response, err := client.Get("https://" + login + daemon.address + path)
			must(t, err)
			must(t, response.Body.Close())
			equal(t, login+path, response.StatusCode, want)
		}
	}
	status, _ := daemon.get("/healthz")
	equal(t, "without TLS", status, http.StatusBadRequest)
	daemon.stop()
}

func TestAWrongWebConfigurationIsRefused(t *testing.T) {
	r := newRig(t, 1)
	for text, cause := range map[string]string{
		"basic_auth_user: {}":                                  "field basic_auth_user not found",
		"basic_auth_users: {oncall: sesame}":                   "bcrypt",
		"tls_server_config: {cert_file: gone, key_file: gone}": "no such file",
	} {
		file := r.webConfig(text)
		for _, command := range [][]string{{"config", "check"}, {"run"}} {
			if out, code := r.cli(command...); code != 2 || !strings.Contains(out, "http.web_config_file "+file) || !strings.Contains(out, cause) {
				t.Errorf("%v with %s: exit %d, %s", command, text, code, out)
			}
		}
	}
}
