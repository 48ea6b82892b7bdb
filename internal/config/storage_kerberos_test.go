package config

import (
	"strings"
	"testing"
)

func TestStorageKerberos(t *testing.T) {
	const rest = "\nkafka: {brokers: [localhost:9092]}\nsources: [{name: text, topics: [text]}]"
	c, err := Parse("f", []byte("storage: {root: hdfs://a/data, kerberos: {keytab: /k, principal: p/h@R}}"+rest))
	if err != nil || *c.Storage.Kerberos != (StorageKerberos{Keytab: "/k", Principal: "p/h@R"}) {
		t.Errorf("got %+v, %v", c, err)
	}
	for storage, want := range map[string]string{
		"{root: /data, kerberos: {keytab: /k}}":           "f:1: storage.kerberos needs a storage.root that begins with hdfs://",
		"{root: hdfs://a/data, kerberos: {principal: p}}": "f:1: storage.kerberos.keytab is required",
		"{root: hdfs://a/data, kerberos: {keytab: ~/k}}":  "f:1: storage.kerberos.keytab must be an absolute path",
	} {
		if _, err := Parse("f", []byte("storage: "+storage+rest)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", storage, err, want)
		}
	}
}
