package config

import (
	"strings"
	"testing"
)

func formatWith(settings string) (Format, error) {
	c, err := Parse("c.yaml", []byte(minimal+"    "+settings+"\n"))
	if err != nil {
		return Format{}, err
	}
	return c.Sources[0].Format(), nil
}

func TestWrongFormats(t *testing.T) {
	for settings, want := range map[string]string{
		"fields: {time: null}":       "fields.time must be text",
		"fields: {sequence: }":       "fields.sequence must be text",
		"fields: {root: a..b}":       "fields.root must be a key",
		"time_zone: Local":           "time_zone must be UTC, or a zone",
		"time_zone: EST":             "time_zone must be UTC, or a zone",
		"time_zone: America/NewYork": "time_zone must be UTC, or a zone",
		"hosts: pods":                "hosts must be fixed or ephemeral",
	} {
		if _, err := formatWith(settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", settings, err, want)
		}
	}
}

func TestEditsOfTheFormat(t *testing.T) {
	for _, c := range []struct{ first, now, refused string }{
		{"", "fields: {host: null, sequence: ~, process: null, id: request_id}", ""},
		{"fields: {id: a}", "time_zone: UTC", ""},
		{"", "fields: {process: null}", "fields.process"},
		{"", "fields: {host: node}", "fields.host"},
		{"fields: {sequence: null}", "", "fields.sequence"},
		{"", "fields: {root: payload}", "fields.root"},
		{"", "time_zone: Europe/Paris", "time_zone"},
	} {
		first, firstErr := formatWith(c.first)
		now, err := formatWith(c.now)
		if firstErr != nil || err != nil {
			t.Fatal(firstErr, err)
		}
		if err := now.Continues(first); (err == nil) != (c.refused == "") || err != nil && !strings.Contains(err.Error(), "restore "+c.refused) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
