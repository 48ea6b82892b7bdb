package store

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	krb "github.com/jcmturner/gokrb5/v8/client"
	krbconfig "github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/types"

	"github.com/hourgate/hourgate/internal/config"
)

// identity says where Kerberos credentials come from. The zero value is the user's ticket cache.
type identity struct {
	keytab *config.StorageKerberos
	// orTickets lets people share the daemon's configuration without being able to read its keytab.
	orTickets bool
}

// Option changes how a root is opened.
type Option func(*identity)

// WithKerberos logs in to HDFS with a keytab. Nil changes nothing.
func WithKerberos(k *config.StorageKerberos) Option { return func(id *identity) { id.keytab = k } }

// logIn reads its files anew each time, and so picks up a new keytab or a later kinit.
func (id identity) logIn() (*krb.Client, error) {
	conf, err := loadKrb5Conf()
	if err != nil {
		return nil, err
	}
	if id.keytab == nil {
		return useTickets(conf)
	}
	keys, err := os.ReadFile(id.keytab.Keytab)
	if err == nil {
		return useKeytab(conf, id.keytab, keys)
	}
	err = fmt.Errorf("read the Kerberos keytab: %s", err.Error()) // Wrapped, it would pass for an absent file in HDFS.
	if !id.orTickets {
		return nil, err
	}
	c, ticketErr := useTickets(conf)
	if ticketErr != nil {
		return nil, fmt.Errorf("%w; and %w", err, ticketErr)
	}
	return c, nil
}

func loadKrb5Conf() (*krbconfig.Config, error) {
	name := cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf")
	conf, err := krbconfig.Load(name)
	if _, harmless := errors.AsType[krbconfig.UnsupportedDirective](err); err != nil && !harmless {
		return nil, fmt.Errorf("read the Kerberos configuration (KRB5_CONFIG): %w", err)
	}
	// Ask for tickets that cannot be renewed, so that the library logs in again instead. It would keep
	// trying to renew one that expired while the KDC was away.
	conf.LibDefaults.RenewLifetime = 0
	conf.LibDefaults.KDCDefaultOptions = types.NewKrbFlags()
	return conf, nil
}

func useKeytab(conf *krbconfig.Config, k *config.StorageKerberos, keys []byte) (*krb.Client, error) {
	table := keytab.New()
	if table.Unmarshal(keys) != nil || len(table.Entries) == 0 { // The library's error quotes the keys.
		return nil, fmt.Errorf("%s is not a Kerberos keytab, or is cut short", k.Keytab)
	}
	var held []string
	for _, entry := range table.Entries {
		held = append(held, entry.Principal.String())
	}
	held = slices.Compact(slices.Sorted(slices.Values(held)))

	principal := k.Principal
	switch {
	case principal == "" && len(held) == 1:
		principal = held[0]
	case principal != "" && !strings.Contains(principal, "@"):
		principal += "@" + conf.LibDefaults.DefaultRealm
	}
	if !slices.Contains(held, principal) {
		return nil, fmt.Errorf("set storage.kerberos.principal to one that %s holds: %.300s", k.Keytab, strings.Join(held, ", "))
	}
	name, realm, _ := strings.Cut(principal, "@")
	c := krb.NewWithKeytab(name, realm, table, conf, krb.DisablePAFXFAST(true)) // Active Directory refuses FAST.
	if err := c.Login(); err != nil {
		return nil, fmt.Errorf("log in to Kerberos as %s with %s: %w", principal, k.Keytab, err)
	}
	return c, nil
}

func useTickets(conf *krbconfig.Config) (*krb.Client, error) {
	name := strings.TrimPrefix(cmp.Or(os.Getenv("KRB5CCNAME"), fmt.Sprintf("/tmp/krb5cc_%d", os.Getuid())), "FILE:")
	c, err := readTickets(conf, name)
	if err != nil {
		return nil, fmt.Errorf("no Kerberos ticket in %s (%s); run kinit with KRB5CCNAME naming a file, or set storage.kerberos",
			name, err.Error())
	}
	return c, nil
}

func readTickets(conf *krbconfig.Config, name string) (c *krb.Client, err error) {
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
	return krb.NewFromCCache(cache, conf, krb.DisablePAFXFAST(true))
}
