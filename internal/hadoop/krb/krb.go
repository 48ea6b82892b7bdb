// Package krb logs in to Kerberos with a keytab, for Kafka and for HDFS.
package krb

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/types"
)

// ErrUnreadable means that the keytab's file is absent or closed to this user.
var ErrUnreadable = errors.New("read the Kerberos keytab")

// Config reads krb5.conf.
func Config() (*config.Config, error) {
	conf, err := config.Load(cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"))
	if _, harmless := errors.AsType[config.UnsupportedDirective](err); err != nil && !harmless {
		return nil, fmt.Errorf("read the Kerberos configuration (KRB5_CONFIG): %w", err)
	}
	// Ask for tickets that cannot be renewed, so that the library logs in again instead. It would keep
	// trying to renew one that expired while the KDC was away.
	conf.LibDefaults.RenewLifetime = 0
	conf.LibDefaults.KDCDefaultOptions = types.NewKrbFlags()
	return conf, nil
}

// Keytab returns a file's keys, and the principal with its realm. The principal may be empty if the
// keytab holds only one; setting is its name in the configuration.
func Keytab(conf *config.Config, file, principal, setting string) (*keytab.Keytab, string, error) {
	keys, err := os.ReadFile(file)
	if err != nil {
		// Not wrapped, or callers would take it for a file missing in HDFS.
		return nil, "", fmt.Errorf("%w: %s", ErrUnreadable, err.Error())
	}
	table := keytab.New()
	if table.Unmarshal(keys) != nil || len(table.Entries) == 0 { // The library's error quotes the keys.
		return nil, "", fmt.Errorf("%s is not a Kerberos keytab, or is cut short", file)
	}
	var held []string
	for _, entry := range table.Entries {
		held = append(held, entry.Principal.String())
	}
	held = slices.Compact(slices.Sorted(slices.Values(held)))

	switch {
	case principal == "" && len(held) == 1:
		principal = held[0]
	case principal != "" && !strings.Contains(principal, "@"):
		principal += "@" + conf.LibDefaults.DefaultRealm
	}
	if !slices.Contains(held, principal) {
		return nil, "", fmt.Errorf("set %s to one that %s holds: %.300s", setting, file, strings.Join(held, ", "))
	}
	return table, principal, nil
}

// LogIn reads the Keytab anew each time, and so picks up new keys.
func LogIn(conf *config.Config, file, principal, setting string) (*client.Client, error) {
	table, principal, err := Keytab(conf, file, principal, setting)
	if err != nil {
		return nil, err
	}
	name, realm, _ := strings.Cut(principal, "@")
	c := client.NewWithKeytab(name, realm, table, conf, client.DisablePAFXFAST(true)) // Active Directory refuses FAST.
	if err := c.Login(); err != nil {
		return nil, fmt.Errorf("log in to Kerberos as %s with %s: %w", principal, file, err)
	}
	return c, nil
}
