package icebergtable

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hourgate/hourgate/internal/config"
	protocol "github.com/hourgate/hourgate/internal/storage/iceberg"
	"github.com/hourgate/hourgate/internal/wire"
)

func replyOf(t *testing.T, settings config.Iceberg, catalog http.HandlerFunc) string {
	server := httptest.NewServer(catalog)
	defer server.Close()
	settings.Catalog, settings.Table = server.URL, "logs.requests"
	var out bytes.Buffer
	if err := Serve(t.Context(), bytes.NewReader(wire.Marshal(protocol.Request{Action: protocol.Check, Iceberg: settings})), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestASecretThatTheCatalogQuotesIsLeftOut(t *testing.T) {
	file := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(file, []byte("open/sesame\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, settings := range []config.Iceberg{{TokenFile: file}, {OAuth: &config.OAuth{ClientID: "id", ClientSecretFile: file}}} {
		reply := replyOf(t, settings, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			quoted, _ := json.Marshal(r.Header.Get("Authorization") + " " + string(body))
			w.Header().Set("Content-Type", "application/json")
			if w.WriteHeader(http.StatusUnauthorized); r.Method == http.MethodPost {
				fmt.Fprintf(w, `{"error": "invalid_client", "error_description": %s}`, quoted)
			} else {
				fmt.Fprintf(w, `{"error": {"message": %s, "type": "NotAuthorized", "code": 401}}`, quoted)
			}
		})
		if strings.Contains(reply, "sesame") || !strings.Contains(reply, "[secret]") {
			t.Errorf("got %s", reply)
		}
	}
}

func TestAServerThatIsNoCatalogIsNamedAsTheCause(t *testing.T) {
	if reply := replyOf(t, config.Iceberg{}, http.NotFound); !strings.Contains(reply, "check iceberg.catalog") {
		t.Errorf("got %s", reply)
	}
}
