package config

import (
	"encoding/base64"
	"errors"
	"fmt"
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
)

// Webhook is a receiver of events.
type Webhook struct {
	// Name is part of the name of the consumer group that stores the webhook's offset. A renamed webhook
	// therefore starts afresh.
	Name    string   `yaml:"name"`
	URL     string   `yaml:"url"`
	Types   []string `yaml:"types"`
	Sources []string `yaml:"sources"`
	// Since skips the events written before that hour began. It is a date and not "latest", so that a webhook
	// that loses its offset repeats events instead of missing some.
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
		v.fileName(at.child("secret_file"), w.SecretFile)
		v.endpoint(at, "url", w.URL, w.AuthorizationFile, w.CAFile)
	}
}

// Credentials reads the webhook's files as they are now.
func (w *Webhook) Credentials() (Credentials, error) {
	return readCredentials("webhook "+w.Name, w.SecretFile, w.AuthorizationFile, w.CAFile)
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
