package kafka

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

func fakeBroker(t *testing.T, options ...kfake.Opt) []string {
	broker := must(kfake.NewCluster(append(options, kfake.NumBrokers(1))...))(t)
	t.Cleanup(broker.Close)
	return broker.ListenAddrs()
}

func serveTLS(t *testing.T, ca *testenv.Authority, clients tls.ClientAuthType) kfake.Opt {
	identity, trusted := ca.Issue("broker.test"), x509.NewCertPool()
	trusted.AppendCertsFromPEM(must(os.ReadFile(ca.File))(t))
	return kfake.TLS(&tls.Config{
		Certificates: []tls.Certificate{must(tls.LoadX509KeyPair(identity, identity))(t)}, ClientAuth: clients, ClientCAs: trusted,
	})
}

func fileOf(t *testing.T, text string) string {
	file := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(file, []byte(text), 0o600))
	return file
}

func pingAnew(t *testing.T, c *Cluster) error {
	client := must(c.NewClient())(t)
	defer client.Close()
	return client.Ping(t.Context())
}

func TestCertificatesAreReadAgain(t *testing.T) {
	ca := testenv.NewAuthority(t)
	identity := ca.Issue("first")
	c := must(Connect(t.Context(), config.Kafka{
		Brokers: fakeBroker(t, serveTLS(t, ca, tls.RequireAndVerifyClientCert)),
		TLS:     &config.TLS{CAFile: ca.File, CertFile: identity, KeyFile: identity, ServerName: "broker.test"},
	}))(t)
	defer c.Close()
	check(t, os.Rename(testenv.NewAuthority(t).Issue("stranger"), identity))
	if pingAnew(t, c) == nil {
		t.Error("the first certificate is still in use")
	}
	check(t, os.Rename(ca.Issue("second"), identity))
	check(t, pingAnew(t, c))
}

func TestPasswordsAreReadAgain(t *testing.T) {
	for _, mechanism := range []string{config.Plain, config.ScramSHA256, config.ScramSHA512} {
		t.Run(mechanism, func(t *testing.T) {
			ca, password := testenv.NewAuthority(t), fileOf(t, "right")
			c := must(Connect(t.Context(), config.Kafka{
				Brokers: fakeBroker(t, serveTLS(t, ca, tls.NoClientCert), kfake.EnableSASL(), kfake.Superuser(mechanism, "me", "right")),
				TLS:     &config.TLS{CAFile: ca.File},
				SASL:    &config.SASL{Mechanism: mechanism, Username: "me", PasswordFile: password},
			}))(t)
			defer c.Close()
			check(t, os.Rename(fileOf(t, "wrong"), password))
			if pingAnew(t, c) == nil {
				t.Error("the first password is still in use")
			}
			check(t, os.Rename(fileOf(t, "right\n"), password))
			check(t, pingAnew(t, c))
		})
	}
}

func TestTLSMistakesAreNamed(t *testing.T) {
	ca := testenv.NewAuthority(t)
	brokers := fakeBroker(t, serveTLS(t, ca, tls.RequireAndVerifyClientCert))
	for want, settings := range map[string]*config.TLS{
		"put its authority in kafka.tls.ca_file": {CAFile: testenv.NewAuthority(t).File},
		"see kafka.tls.server_name":              {CAFile: ca.File, ServerName: "other.test"},
		"kafka.tls.cert_file":                    {CAFile: ca.File},
		"kafka.tls.ca_file: open absent":         {CAFile: "absent"},
		"holds no PEM certificate":               {CAFile: fileOf(t, "\xfe\xed\xfe\xed")},
		"does not match":                         {CertFile: ca.Issue("one"), KeyFile: ca.Issue("other")},
		"kafka.tls is not set":                   nil,
	} {
		if _, err := Connect(t.Context(), config.Kafka{Brokers: brokers, TLS: settings}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOldestKafka(t *testing.T) {
	testProtocol(t, fakeBroker(t, kfake.MaxVersions(kversion.V3_1_0())))
	_, err := Connect(t.Context(), config.Kafka{Brokers: fakeBroker(t, kfake.MaxVersions(kversion.V3_0_0()))})
	if !errors.Is(err, errTooOld) {
		t.Errorf("Kafka 3.0: %v", err)
	}
}
