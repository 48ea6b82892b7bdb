package own

import (
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hourgate/hourgate/internal/config"
)

func vector(series string) string {
	return `{"status":"success","data":{"resultType":"vector","result":[` + series + `]}}`
}

func checkOf(address string) config.OwnCheck {
	c := config.OwnCheck{Name: "served", Timeout: time.Minute, Counter: config.DefaultCounter()}
	c.Prometheus = address
	return c
}

func TestPrometheusIsAskedWithItsCredentials(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if got := fmt.Sprint(r.URL.Path, "|", r.Header.Get("Authorization"), "|", r.FormValue("query"), "|", r.FormValue("time")); got != `/under/api/v1/query|Bearer t|a{b="&"}|3600` {
			t.Errorf("the request is %s", got)
		}
		fmt.Fprint(w, vector(`{"metric":{"host":"a","code":"200"},"value":[1,"2.5"]},{"metric":{"host":"a"},"value":[1,"1"]},{"metric":{},"value":[1,"7"]}`))
	}))
	defer server.Close()
	c := checkOf(server.URL + "/under/")
	c.AuthorizationFile, c.CAFile = filepath.Join(t.TempDir(), "token"), filepath.Join(t.TempDir(), "ca")
	for name, text := range map[string][]byte{
		c.AuthorizationFile: []byte("Bearer t\r\n"), c.CAFile: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
	} {
		if err := os.WriteFile(name, text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got, err := askPrometheus(t.Context(), c, `a{b="&"}`, time.Unix(3600, 0))
	if want := (map[string]float64{"a": 3.5, "": 7}); err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestAnswersThatAreNoCount(t *testing.T) {
	says := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}
	}
	for want, handler := range map[string]http.HandlerFunc{
		"no series":   says(200, vector("")),
		"NaN":         says(200, vector(`{"metric":{},"value":[1,"NaN"]}`)),
		"+Inf":        says(200, vector(`{"metric":{},"value":[1,"+Inf"]}`)),
		"-5":          says(200, vector(`{"metric":{},"value":[1,"-5"]}`)),
		"not a range": says(200, `{"status":"success","data":{"resultType":"matrix","result":[]}}`),
		"partial":     says(200, `{"warnings":["a store is down"],`+vector(`{"metric":{},"value":[1,"5"]}`)[1:]),
		"parse error": says(400, `{"status":"error","errorType":"bad_data","error":"parse error"}`),
		"401":         says(401, "who?"),
		"larger than": says(200, strings.Repeat(" ", maxAnswer+1)),
		"redirect":    http.RedirectHandler("/elsewhere", http.StatusFound).ServeHTTP,
		"EOF":         func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		server := httptest.NewServer(handler)
		_, err := askPrometheus(t.Context(), checkOf(server.URL+"/secret"), "up", time.Unix(3600, 0))
		if server.Close(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
