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

func TestADocumentIsReadFromEveryEarlierVersion(t *testing.T) {
	var document struct{ V2 }
	for text, readable := range map[string]bool{`{"version":1}`: true, `{"version":2}`: true, `{"version":3}`: false, `{"version":0}`: false} {
		if err := json.Unmarshal([]byte(text), &document); (err == nil) != readable {
			t.Errorf("%s: got %v", text, err)
		}
	}
	if data, err := json.Marshal(document); err != nil || string(data) != `{"version":2}` {
		t.Errorf("wrote %s, %v", data, err)
	}
}
