package icebergtable

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/apache/iceberg-go/catalog/rest"

	"github.com/hourgate/hourgate/internal/config"
)

const (
	// patience is how long one request to the catalog may take.
	patience = 30 * time.Second
	// maxConflicts is how often a commit may lose the race against other writers.
	maxConflicts = 30
)

func connect(ctx context.Context, c config.Iceberg) (*rest.Catalog, error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{}}
	if c.CAFile != "" {
		authorities, err := config.ReadCredential("iceberg.ca_file", c.CAFile)
		if err != nil {
			return nil, err
		}
		if transport.TLSClientConfig.RootCAs = x509.NewCertPool(); !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("iceberg.ca_file: %s holds no PEM certificate", c.CAFile)
		}
	}
	options, err := login(c)
	if err != nil {
		return nil, err
	}
	options = append(options, rest.WithCustomTransport(impatient{transport}), rest.WithWarehouseLocation(c.Warehouse))
	return rest.NewCatalog(ctx, "hourgate", c.Catalog, options...)
}

// impatient gives each request a time limit, which also covers its answer.
type impatient struct{ transport *http.Transport }

func (i impatient) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	// Storage is reached with the root's own login. A catalog that cannot hand out credentials fails if asked to.
	if !strings.Contains(r.Header.Get("Authorization"), "x-iceberg-access-delegation") {
		r.Header.Del("X-Iceberg-Access-Delegation")
	}
	client := http.Client{Transport: i.transport, Timeout: patience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return client.Do(r)
}

// login reads the secrets afresh, so that they can be rotated.
func login(c config.Iceberg) ([]rest.Option, error) {
	switch {
	case c.TokenFile != "":
		token, err := readSecret("iceberg.token_file", c.TokenFile)
		return []rest.Option{rest.WithOAuthToken(strings.TrimPrefix(token, "Bearer "))}, err
	case c.SigV4 != nil:
		return []rest.Option{rest.WithSigV4RegionSvc(c.SigV4.Region, c.SigV4.Service)}, nil
	case c.OAuth == nil:
		return nil, nil
	}
	secret, err := readSecret("iceberg.oauth.client_secret_file", c.OAuth.ClientSecretFile)
	options := []rest.Option{rest.WithCredential(c.OAuth.ClientID + ":" + secret), rest.WithScope(c.OAuth.Scope)}
	if address, _ := url.Parse(c.OAuth.TokenURL); c.OAuth.TokenURL != "" { // The configuration has been validated.
		options = append(options, rest.WithAuthURI(address))
	}
	return options, err
}

func readSecret(key, file string) (string, error) {
	data, err := config.ReadCredential(key, file)
	secret := strings.TrimSpace(string(data))
	if err == nil && (secret == "" || strings.ContainsAny(secret, "\r\n\x00")) {
		err = fmt.Errorf("%s: %s must hold one line of text", key, file)
	}
	return secret, err
}

// withoutSecrets is for an error's text, since a catalog may quote the request that it refuses.
func withoutSecrets(text string, c config.Iceberg) string {
	file := c.TokenFile
	if c.OAuth != nil {
		file = c.OAuth.ClientSecretFile
	}
	if secret, err := readSecret("", file); err == nil {
		secret = strings.TrimPrefix(secret, "Bearer ")
		text = strings.NewReplacer(secret, "[secret]", url.QueryEscape(secret), "[secret]").Replace(text)
	}
	return bearer.ReplaceAllString(text, "$1 [secret]")
}

// bearer matches a header that holds a token from the token endpoint, or encoded client credentials.
var bearer = regexp.MustCompile(`(Bearer|Basic) [\w.~+/=-]{16,}`)

// explain puts the likely cause before an error of the catalog's.
func explain(err error) error {
	var cause string
	sending, unsent := errors.AsType[*url.Error](err)
	_, untrusted := errors.AsType[x509.UnknownAuthorityError](err)
	switch {
	case errors.Is(err, rest.ErrOAuthError):
		cause = "the token endpoint refused the login; check iceberg.oauth"
	case errors.Is(err, rest.ErrUnauthorized), errors.Is(err, rest.ErrAuthorizationExpired):
		cause = "the catalog refused the login; check iceberg.token_file, oauth or sigv4"
	case errors.Is(err, rest.ErrForbidden):
		cause = "the catalog denies this login the right to create, read or change the table"
	case strings.Contains(err.Error(), "failed to decode error response"): // The library has no value for it.
		cause = "the answer is not that of an Iceberg REST catalog; check iceberg.catalog"
	case untrusted:
		cause = "the catalog's certificate is not trusted; put its authority in iceberg.ca_file"
	case unsent:
		cause, err = "cannot reach the catalog", sending.Err
	default:
		return err
	}
	return fmt.Errorf("%s: %w", cause, err)
}

// retryConflicts repeats an attempt, which loads the table afresh, while other writers get in first.
func retryConflicts(attempt func() error) error {
	for n := 1; ; n++ {
		if err := attempt(); !errors.Is(err, rest.ErrCommitFailed) || n == maxConflicts {
			return err
		}
		time.Sleep(rand.N(time.Duration(n) * 50 * time.Millisecond))
	}
}
