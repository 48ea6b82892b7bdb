package testenv

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Authority is a certificate authority that lasts for one test.
type Authority struct {
	// File holds its certificate.
	File        string
	t           testing.TB
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// NewAuthority makes an authority that nothing trusts yet.
func NewAuthority(t testing.TB) *Authority {
	a := &Authority{t: t}
	a.certificate = &x509.Certificate{
		Subject: pkix.Name{CommonName: rand.Text()}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	a.key = a.newKey()
	a.File = a.write(a.sign(a.certificate, a.key))
	return a
}

// Issue returns a PEM file with a key and its certificate, for CN=name and for 127.0.0.1.
func (a *Authority) Issue(name string) string {
	key := a.newKey()
	encoded, err := x509.MarshalPKCS8PrivateKey(key)
	a.check(err)
	return a.write(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}, a.sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: []string{name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}, key))
}

func (a *Authority) newKey() *ecdsa.PrivateKey {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	a.check(err)
	return key
}

func (a *Authority) sign(template *x509.Certificate, key *ecdsa.PrivateKey) *pem.Block {
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	signed, err := x509.CreateCertificate(rand.Reader, template, a.certificate, key.Public(), a.key)
	a.check(err)
	return &pem.Block{Type: "CERTIFICATE", Bytes: signed}
}

func (a *Authority) write(blocks ...*pem.Block) string {
	var text []byte
	for _, block := range blocks {
		text = append(text, pem.EncodeToMemory(block)...)
	}
	file := filepath.Join(a.t.TempDir(), "certificate.pem")
	a.check(os.WriteFile(file, text, 0o600))
	return file
}

func (a *Authority) check(err error) {
	a.t.Helper()
	if err != nil {
		a.t.Fatal(err)
	}
}
