package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/hourgate/hourgate/internal/config"
)

const (
	maxResponseHeaders = 64 << 10
	longestRetryAfter  = 10 * time.Minute
)

// post makes one attempt, with the files as they are now and a connection of its own, so that a
// rotation needs no restart. An error holds nothing of the URL but its host, and nothing of the answer
// but its status.
func post(ctx context.Context, w *config.Webhook, id string, body []byte) (retryAfter time.Duration, err error) {
	credentials, err := w.Credentials()
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, w.Timeout)
	defer cancel()
	request, err := newRequest(ctx, w.URL, credentials, id, body)
	if err != nil {
		return 0, err
	}
	// Unlike a client, a transport follows no redirect and puts no URL in its errors.
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: credentials.Authorities},
		TLSHandshakeTimeout: w.Timeout, DisableKeepAlives: true, MaxResponseHeaderBytes: maxResponseHeaders,
	}
	defer transport.CloseIdleConnections() // It also ends a dial that has outlived the request.
	response, err := transport.RoundTrip(request)
	if err != nil && ctx.Err() != nil {
		return 0, fmt.Errorf("no answer within %s", w.Timeout)
	} else if err != nil {
		return 0, withoutAnswer(err)
	}
	defer response.Body.Close() // Unread: the status says it all.
	switch response.StatusCode / 100 {
	case 2:
		return 0, nil
	case 3:
		return 0, fmt.Errorf("the receiver answered %d, and redirects are not followed: set url to the final address", response.StatusCode)
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31)
	return min(time.Duration(seconds)*time.Second, longestRetryAfter),
		fmt.Errorf("the receiver answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
}

func newRequest(ctx context.Context, url string, c config.Credentials, id string, body []byte) (*http.Request, error) {
	// The transport may read on after it has returned, when the record's buffer is no longer ours.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(bytes.Clone(body)))
	if err != nil {
		return nil, errors.New("the URL is not valid")
	}
	now := time.Now()
	request.Header.Set("Content-Type", "application/cloudevents+json")
	request.Header.Set("User-Agent", "hourgate")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	if user := request.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	} else if c.Authorization != "" {
		request.Header.Set("Authorization", c.Authorization)
	}
	signatures := make([]string, len(c.Keys))
	for i, key := range c.Keys {
		signer, err := standardwebhooks.NewWebhookRaw(key)
		if err == nil {
			signatures[i], err = signer.Sign(id, now, body)
		}
		if err != nil {
			return nil, fmt.Errorf("sign: %w", err)
		}
	}
	if len(signatures) > 0 {
		request.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	}
	return request, nil
}

// withoutAnswer cuts off what net/http quotes from a malformed answer, which may echo the request.
func withoutAnswer(err error) error {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return err
	}
	text, _, _ := strings.Cut(err.Error(), `"`)
	return errors.New(strings.TrimRight(text, ": "))
}
