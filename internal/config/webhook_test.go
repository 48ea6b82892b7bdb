package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBadWebhooksNameTheCauseAndNoSecret(t *testing.T) {
	for keys, want := range map[string]string{
		"timeout: 1s":                                          "webhooks[0].url is required",
		"url: 'example.org/?hidden'":                           "url must be http://",
		"url: 'https://u:hidden%zz@a/'":                        "url must be http://",
		"url: 'https://a:99999/?hidden'":                       "port above 65535",
		"url: 'https://a/?t=${hidden}'":                        "not expanded",
		"url: 'https://a', types: good":                        `types has an unknown event type "good"`,
		"url: 'https://a', sources: txt":                       `sources has an unknown source "txt"`,
		"url: 'https://a', since: latest":                      "since must be an hour",
		"url: 'https://a', timeout: 1h":                        "timeout must be from 1ms to 10m",
		"url: 'http://a', ca_file: f":                          "needs an https URL",
		"url: 'https://a', secret_file: whsec_hidden":          "not its content",
		"url: 'https://a', authorization_file: Bearer hidden":  "not its content",
		"url: 'https://u:hidden@a', authorization_file: f":     "with a user in the URL",
		"url: 'https://a'}, {name: a, url: 'https://b?hidden'": "given to two webhooks",
	} {
		_, err := Parse("f", []byte("kafka: {brokers: ['k:1']}\nstorage: {root: r}\nsources: [{name: text, topics: t}]\nwebhooks: [{name: a, "+keys+"}]"))
		if text := fmt.Sprint(err); !strings.HasPrefix(text, "f:4: ") || !strings.Contains(text, want) || strings.Contains(text, "hidden") {
			t.Errorf("%s: got %s, want %s", keys, text, want)
		}
	}
}

func TestWebhookFilesAsPeopleSaveThem(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	read := func(w Webhook, content string) string {
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		c, err := w.Credentials()
		return fmt.Sprintf("%s %q %v", c.Keys, c.Authorization, err)
	}
	half := strings.Repeat("a2V5", 4)
	secret, key := "whsec_"+half+half, strings.Repeat("key", 8)
	for content, want := range map[string]string{
		secret: "[" + key + "]", half + half + "\n": "[" + key + "]", "\ufeff " + secret + " \r\n\r\n": "[" + key + "]",
		"whsec_" + half + "\n" + half + "\n":                                         "[" + key + "]",
		"\xff\xfe" + strings.Join(strings.Split(secret+"\r\n", ""), "\x00") + "\x00": "[" + key + "]",
		secret + "\r\n" + secret:                                                     "[" + key + " " + key + "]",
		"":                                                                           "of 0 bytes", half: "of 12 bytes", "my hidden password": "must hold whsec_ and then base64", strings.Repeat(secret, 5): "more than 4",
	} {
		if got := read(Webhook{SecretFile: file}, content); !strings.Contains(got, want) || strings.Contains(got, "hidden") {
			t.Errorf("secret %q: got %s, want %s", content, got, want)
		}
	}
	for content, want := range map[string]string{
		"Bearer a.b\r\n": `"Bearer a.b"`, "Authorization: Basic YTpi\n": `"Basic YTpi"`, "hidden": "such as", "Bearer hidden\nOther: x": "one line",
	} {
		if got := read(Webhook{AuthorizationFile: file}, content); !strings.Contains(got, want) || strings.Contains(got, "hidden") {
			t.Errorf("authorization %q: got %s, want %s", content, got, want)
		}
	}
	if got := read(Webhook{CAFile: file}, "text"); !strings.Contains(got, "holds no PEM certificate") {
		t.Errorf("ca_file: got %s", got)
	}
}
