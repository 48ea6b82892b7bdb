package wire

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestALaterVersionIsRefused(t *testing.T) {
	var m Manifest
	if err := json.Unmarshal(Marshal(m), &m); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(`{"version": 2}`), &m); err == nil || !strings.Contains(err.Error(), "format version 2") {
		t.Errorf("got %v", err)
	}
}
