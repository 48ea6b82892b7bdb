package hdfsstore

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/storage/storetest"
)

// closedAddress refuses connections.
func closedAddress(t *testing.T) string {
	server := silentServer(t)
	storetest.OK(t, server.Close())
	return server.Addr().String()
}

func TestKerberosErrorsNameTheCauseAndNoKey(t *testing.T) {
	dir := t.TempDir()
	file := func(name, content string) string {
		storetest.OK(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		return filepath.Join(dir, name)
	}
	table := keytab.New()
	for _, name := range []string{"ann", "bob"} {
		storetest.OK(t, table.AddEntry(name, "A.TEST", "password", time.Now(), 1, etypeID.AES256_CTS_HMAC_SHA1_96))
	}
	keys, err := table.Marshal()
	storetest.OK(t, err)
	whole, cut := file("whole", string(keys)), file("cut", string(keys[:len(keys)-10]))
	address := closedAddress(t)
	krb5 := file("krb5.conf", "[libdefaults]\ndefault_realm = A.TEST\nudp_preference_limit = 1\n[realms]\nA.TEST = {\nkdc = "+address+"\n}\n")

	for name, c := range map[string]struct {
		login           *config.StorageKerberos
		variable, value string
		cause           string
	}{
		"no keytab":       {login: &config.StorageKerberos{Keytab: dir + "/absent"}, cause: "read the Kerberos keytab"},
		"cut keytab":      {login: &config.StorageKerberos{Keytab: cut}, cause: "cut short"},
		"two principals":  {login: &config.StorageKerberos{Keytab: whole}, cause: "holds: ann@A.TEST, bob@A.TEST"},
		"other principal": {login: &config.StorageKerberos{Keytab: whole, Principal: "eve"}, cause: "holds: ann@A.TEST, bob@A.TEST"},
		"no KDC":          {login: &config.StorageKerberos{Keytab: whole, Principal: "bob"}, cause: "log in to Kerberos as bob@A.TEST"},
		"plain HDFS":      {login: &config.StorageKerberos{Keytab: whole}, variable: "HADOOP_CONF_DIR", value: dir, cause: "hadoop.security.authentication"},
		"no krb5.conf":    {variable: "KRB5_CONFIG", value: dir + "/absent", cause: "KRB5_CONFIG"},
		"no tickets":      {variable: "KRB5CCNAME", value: "FILE:" + dir + "/absent", cause: "run kinit"},
		"empty tickets":   {variable: "KRB5CCNAME", value: file("empty", ""), cause: "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			useHadoopConf(t, map[string]string{"hadoop.security.authentication": "kerberos", "dfs.namenode.kerberos.principal": "hdfs/_HOST"})
			t.Setenv("KRB5_CONFIG", krb5)
			if c.variable != "" {
				t.Setenv(c.variable, c.value)
			}
			_, err := Open(&url.URL{Scheme: "hdfs", Host: address, Path: "/data"}, Options{Keytab: c.login})
			storetest.WantOneLine(t, err, c.cause)
			if strings.Contains(err.Error(), string(table.Entries[0].Key.KeyValue)) {
				t.Error("the error holds a key")
			}
		})
	}
}
