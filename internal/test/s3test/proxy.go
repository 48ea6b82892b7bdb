package s3test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/hourgate/hourgate/internal/config"
)

// Meddler handles a request in the store's place. With pass it hands the request to the store, which carries it
// out even if its sender has given up.
type Meddler func(w http.ResponseWriter, r *http.Request, pass http.Handler)

// Through returns the same root behind a proxy that lasts for one test.
func Through(t testing.TB, storage config.Storage, meddle Meddler) config.Storage {
	behind, stop, err := Proxy(storage, meddle)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return behind
}

// Proxy returns the same root behind a proxy.
func Proxy(storage config.Storage, meddle Meddler) (behind config.Storage, stop func(), err error) {
	target, err := url.Parse(storage.S3.Endpoint)
	if err != nil {
		return behind, nil, err
	}
	transport := &http.Transport{MaxIdleConnsPerHost: 64, DisableCompression: true}
	pass := &httputil.ReverseProxy{
		Transport: transport,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host, r.Out.URL.RawQuery = target.Scheme, target.Host, r.In.URL.RawQuery
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil {
			r.Body = io.NopCloser(bytes.NewReader(body))
			meddle(w, r.WithContext(context.WithoutCancel(r.Context())), pass)
		}
	}))
	behind = config.Storage{Root: storage.Root, S3: new(*storage.S3)}
	behind.S3.Endpoint = server.URL
	return behind, func() {
		server.Close()
		transport.CloseIdleConnections()
	}, nil
}

// Kind names a request as S3's price list does: GET, HEAD, PUT, COPY, POST, LIST or DELETE.
func Kind(r *http.Request) string {
	switch query := r.URL.Query(); {
	case r.Method == http.MethodGet && (query.Has("list-type") || query.Has("uploads")):
		return "LIST"
	case r.Header.Get("X-Amz-Copy-Source") != "":
		return "COPY"
	}
	return r.Method
}

// Changes reports whether a request can change the bucket.
func Changes(r *http.Request) bool { return r.Method != http.MethodGet && r.Method != http.MethodHead }
