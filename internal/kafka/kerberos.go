package kafka

import (
	"cmp"
	"context"
	"fmt"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/kerberos"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hadoop/krb"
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
	conf, err := krb.Config()
	if err != nil {
		return err
	}
	fresh, err := krb.LogIn(conf, k.config.Keytab, k.config.Principal, "kafka.sasl.principal")
	if err != nil {
		return err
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
