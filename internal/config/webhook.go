package config

import (
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/subscription"
)

const (
	maxWebhooks   = 100
	secretPrefix  = "whsec_"
	maxSecrets    = 4
	minSecretSize = 16
	maxHeaderSize = 16 << 10
)

// Webhook is a receiver of events.
type Webhook struct {
	// Name is part of the group that keeps its place, so a new name starts again.
	Name    string   `yaml:"name"`
	URL     string   `yaml:"url"`
	Types   []string `yaml:"types"`
	Sources []string `yaml:"sources"`
	// Since passes over the events written before that hour began. It is a date, not "latest", so that
	// a webhook that loses its place repeats events and misses none.
	Since string `yaml:"since"`
	// Timeout is for one attempt (default 30s).
	Timeout           time.Duration `yaml:"timeout"`
	SecretFile        string        `yaml:"secret_file"`
	AuthorizationFile string        `yaml:"authorization_file"`
	// CAFile replaces the system's authorities.
	CAFile string `yaml:"ca_file"`
}

func (w *Webhook) setDefaults() { *w = Webhook{Timeout: 30 * time.Second} }

// Filter checks a subscriber's choice of sources and types.
func (c *Config) Filter(sources, types []string) (subscription.Filter, error) {
	configured := make([]string, len(c.Sources))
	for i := range c.Sources {
		configured[i] = c.Sources[i].Name
	}
	return subscription.NewFilter(configured, sources, types)
}

// SinceTime is the zero time if Since is not set.
func (w *Webhook) SinceTime() (time.Time, error) {
	if w.Since == "" {
		return time.Time{}, nil
	}
	h, err := hour.Parse(w.Since)
	return h.Time(), err
}

// webhooks opens no file, and quotes no URL: it may hold a token.
func (v *validator) webhooks(c *Config) {
	v.require(len(c.Webhooks) <= maxWebhooks, "webhooks", "has more than %d items", maxWebhooks)
	for i := 0; i < len(c.Webhooks) && v.first == nil; i++ {
		at, w := key("webhooks").item(i), &c.Webhooks[i]
		v.name(at.child("name"), w.Name)
		v.require(!slices.ContainsFunc(c.Webhooks[:i], func(other Webhook) bool { return other.Name == w.Name }),
			at.child("name"), "%q is given to two webhooks", w.Name)
		_, err := c.Filter(w.Sources, nil)
		v.require(err == nil, at.child("sources"), "has an %v", err)
		_, err = c.Filter(nil, w.Types)
		v.require(err == nil, at.child("types"), "has an %v", err)
		_, err = w.SinceTime()
		v.require(err == nil, at.child("since"), "must be an hour such as 2026-03-01T14, not %.80q", w.Since)
		within(v, at.child("timeout"), w.Timeout, time.Millisecond, 10*time.Minute)
		for name, value := range each[string](*w) {
			v.require(!strings.HasSuffix(name, "_file") || !pastedCredential.MatchString(value), at.child(name), "must be a file's name, not its content")
		}

		v.require(w.URL != "", at.child("url"), "is required")
		u, err := url.Parse(w.URL)
		valid := err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && !strings.Contains(w.URL, " ")
		v.require(valid, at.child("url"), "must be http://HOST/… or https://HOST/…, with spaces and other special characters percent-encoded")
		if valid {
			_, _, portFits := splitAddress(":" + u.Port())
			v.require(u.Port() == "" || portFits, at.child("url"), "has a port above 65535")
			v.require(!strings.Contains(w.URL, "${"), at.child("url"), "must be written out: ${...} is not expanded")
			v.require(u.Scheme == "https" || w.CAFile == "", at.child("ca_file"), "needs an https URL")
			v.require(u.User == nil || w.AuthorizationFile == "", at.child("authorization_file"), "cannot be used with a user in the URL")
		}
	}
}

var (
	pastedCredential = regexp.MustCompile(`^` + secretPrefix + `|^(?i:bearer|basic) |-----BEGIN`)
	authorization    = regexp.MustCompile(`^(?i:authorization: *)?([\w-]+ [ -~]+)$`)
)

// WebhookCredentials is what a webhook's files hold. A field is zero if its file is not set.
type WebhookCredentials struct {
	Keys          [][]byte
	Authorization string
	Authorities   *x509.CertPool
}

// Credentials reads the files as they are now. Its errors quote nothing from them.
func (w *Webhook) Credentials() (c WebhookCredentials, err error) {
	read := func(key, file string, parse func(text string) error) {
		if file == "" || err != nil {
			return
		}
		var text []byte
		if text, err = ReadCredential("webhook "+w.Name+": "+key, file); err == nil {
			if err = parse(strings.TrimSpace(string(text))); err != nil {
				err = fmt.Errorf("webhook %s: %s: %s %w", w.Name, key, file, err)
			}
		}
	}
	read("secret_file", w.SecretFile, func(text string) (err error) {
		c.Keys, err = parseSecrets(text)
		return err
	})
	read("authorization_file", w.AuthorizationFile, func(text string) error {
		match := authorization.FindStringSubmatch(text)
		if match == nil || len(text) > maxHeaderSize {
			return fmt.Errorf(`must be one line of up to %s, such as "Bearer TOKEN"`, Bytes(maxHeaderSize))
		}
		c.Authorization = match[1]
		return nil
	})
	read("ca_file", w.CAFile, func(text string) error {
		if c.Authorities = x509.NewCertPool(); !c.Authorities.AppendCertsFromPEM([]byte(text)) {
			return errors.New("holds no PEM certificate")
		}
		return nil
	})
	return c, err
}

// parseSecrets splits at the prefix, not at line ends, since base64 tools wrap their output.
func parseSecrets(text string) ([][]byte, error) {
	const advice = `; make one with: echo "whsec_$(openssl rand -base64 32)"`
	secrets := strings.Split(strings.TrimPrefix(text, secretPrefix), secretPrefix)
	if len(secrets) > maxSecrets {
		return nil, fmt.Errorf("holds more than %d secrets", maxSecrets)
	}
	keys := make([][]byte, len(secrets))
	for i, secret := range secrets {
		var err error
		if keys[i], err = base64.StdEncoding.DecodeString(strings.TrimSpace(secret)); err != nil {
			return nil, errors.New("must hold whsec_ and then base64" + advice)
		} else if len(keys[i]) < minSecretSize {
			return nil, fmt.Errorf("holds a secret of %d bytes, and needs at least %d%s", len(keys[i]), minSecretSize, advice)
		}
	}
	return keys, nil
}

// CheckWebhookFiles reports the first file of a webhook that could not be used.
func (c *Config) CheckWebhookFiles() error {
	for i := range c.Webhooks {
		if _, err := c.Webhooks[i].Credentials(); err != nil {
			return err
		}
	}
	return nil
}
