package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/jcmturner/gokrb5/v8/client"
	krb5 "github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/kerberos"

	"github.com/hourgate/hourgate/internal/config"
)

// kerberosLogin is one login, with its tickets, for all of a Cluster's clients.
type kerberosLogin struct {
	config *config.SASL
	turn   chan struct{}  // A lock that a context can give up on: the KDC may be slow.
	client *client.Client // Nil while logged out.
}

func newKerberosLogin(s *config.SASL) *kerberosLogin {
	return &kerberosLogin{config: s, turn: make(chan struct{}, 1)}
}

func (*kerberosLogin) Name() string { return config.GSSAPI }

// Authenticate logs in again after any failure. The library alone would go on trying to renew a
// ticket that has expired, and would never see a new keytab.
func (k *kerberosLogin) Authenticate(ctx context.Context, broker string) (sasl.Session, []byte, error) {
	select {
	case k.turn <- struct{}{}:
		defer func() { <-k.turn }()
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	service := cmp.Or(k.config.Service, "kafka")
	begin := func() (sasl.Session, []byte, error) {
		return kerberos.Auth{Client: k.client, Service: service}.AsMechanism().Authenticate(ctx, broker)
	}
	if k.client != nil {
		if session, token, err := begin(); err == nil {
			return session, token, nil
		}
	}
	if err := k.logIn(); err != nil {
		return nil, nil, err
	}
	session, token, err := begin()
	if err != nil {
		return nil, nil, fmt.Errorf("get a Kerberos ticket for service %s at %s: %w", service, broker, err)
	}
	return session, token, nil
}

// logIn keeps the old login if it fails, since that may hold good tickets for other brokers.
func (k *kerberosLogin) logIn() error {
	file := cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf")
	realms, err := krb5.Load(file)
	if _, harmless := errors.AsType[krb5.UnsupportedDirective](err); err != nil && !harmless {
		return fmt.Errorf("read the Kerberos configuration (KRB5_CONFIG names another): %w", err)
	}
	data, err := os.ReadFile(k.config.Keytab)
	if err != nil {
		return fmt.Errorf("kafka.sasl.keytab: %w", err)
	}
	keys := keytab.New()
	if keys.Unmarshal(data) != nil { // Its error may quote the keys.
		return fmt.Errorf("kafka.sasl.keytab: %s is not a keytab", k.config.Keytab)
	}
	name, realm, _ := strings.Cut(k.config.Principal, "@")
	realm = cmp.Or(realm, realms.LibDefaults.DefaultRealm)
	held := false
	for _, entry := range keys.Entries {
		held = held || entry.Principal.String() == name+"@"+realm
	}
	if !held {
		return fmt.Errorf("kafka.sasl.keytab: %s has no key for %s@%s; klist -k lists its principals", k.config.Keytab, name, realm)
	}
	fresh := client.NewWithKeytab(name, realm, keys, realms, client.DisablePAFXFAST(true))
	if err := fresh.Login(); err != nil {
		return fmt.Errorf("log in to Kerberos as %s with keytab %s: %w", k.config.Principal, k.config.Keytab, err)
	}
	if k.client != nil {
		k.client.Destroy()
	}
	k.client = fresh
	return nil
}

// logOut ends the renewal of tickets. It is not named Close, or closing any client would call it.
func (k *kerberosLogin) logOut() {
	k.turn <- struct{}{}
	defer func() { <-k.turn }()
	if k.client != nil {
		k.client.Destroy()
		k.client = nil
	}
}
