package config

import (
	"path/filepath"
	"strings"
)

// StorageKerberos is who hourgate is to a Kerberised HDFS. It holds no secret, so child processes are
// given it. Without it, hourgate uses the tickets that kinit left.
type StorageKerberos struct {
	Keytab string `yaml:"keytab" json:"keytab"`
	// Principal may be left out if the keytab has only one. Its realm defaults to krb5.conf's.
	Principal string `yaml:"principal" json:"principal,omitempty"`
}

func (v *validator) storageKerberos(s Storage) {
	if s.Kerberos == nil {
		return
	}
	v.require(strings.HasPrefix(strings.ToLower(s.Root), "hdfs:"), "storage.kerberos", "needs a storage.root that begins with hdfs://")
	v.require(s.Kerberos.Keytab != "", "storage.kerberos.keytab", "is required")
	v.require(filepath.IsAbs(s.Kerberos.Keytab), "storage.kerberos.keytab", "must be an absolute path, as loaders run in another folder")
}
