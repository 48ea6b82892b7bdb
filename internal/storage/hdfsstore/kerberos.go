package hdfsstore

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	krbclient "github.com/jcmturner/gokrb5/v8/client"
	krbconfig "github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hadoop/krb"
)

// identity says where Kerberos credentials come from. The zero value is the user's ticket cache.
type identity struct {
	keytab    *config.StorageKerberos
	orTickets bool // See Options.OrTickets.
}

// logIn reads its files anew each time, and so picks up a new keytab or a later kinit.
func (id identity) logIn() (*krbclient.Client, error) {
	conf, err := krb.Config()
	if err != nil {
		return nil, err
	}
	if id.keytab == nil {
		return useTickets(conf)
	}
	c, err := krb.LogIn(conf, id.keytab.Keytab, id.keytab.Principal, "storage.kerberos.principal")
	if !id.orTickets || !errors.Is(err, krb.ErrUnreadable) {
		return c, err
	}
	c, ticketErr := useTickets(conf)
	if ticketErr != nil {
		return nil, fmt.Errorf("%w; and %w", err, ticketErr)
	}
	return c, nil
}

func useTickets(conf *krbconfig.Config) (*krbclient.Client, error) {
	name := strings.TrimPrefix(cmp.Or(os.Getenv("KRB5CCNAME"), fmt.Sprintf("/tmp/krb5cc_%d", os.Getuid())), "FILE:")
	c, err := readTickets(conf, name)
	if err != nil {
		return nil, fmt.Errorf("no Kerberos ticket in %s (%s); run kinit with KRB5CCNAME naming a file, or set storage.kerberos",
			name, err.Error())
	}
	return c, nil
}

func readTickets(conf *krbconfig.Config, name string) (c *krbclient.Client, err error) {
	defer func() {
		if recover() != nil { // The library reads past the end of a file that is empty or cut short.
			err = errors.New("the file is damaged")
		}
	}()
	cache, err := credentials.LoadCCache(name)
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		return nil, pathErr.Err
	} else if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(cache.GetEntries(), func(t *credentials.Credential) bool { return t.EndTime.After(time.Now()) }) {
		return nil, errors.New("it has expired")
	}
	return krbclient.NewFromCCache(cache, conf, krbclient.DisablePAFXFAST(true))
}
