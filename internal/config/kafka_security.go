package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Values of SASL.Mechanism, spelled as Kafka does.
const (
	Plain       = "PLAIN"
	ScramSHA256 = "SCRAM-SHA-256"
	ScramSHA512 = "SCRAM-SHA-512"
	GSSAPI      = "GSSAPI"
)

const maxCredentialSize = 4 << 20

// TLS encrypts the connections to Kafka. Its files are read for each new connection.
type TLS struct {
	Off bool `yaml:"-"`
	// CAFile replaces the system's authorities.
	CAFile   string `yaml:"ca_file"`
	CertFile string `yaml:"cert_file"`
	KeyFile  string `yaml:"key_file"`
	// ServerName is expected in every broker's certificate, instead of the broker's own host.
	ServerName string `yaml:"server_name"`
}

// On reports whether TLS is asked for.
func (t *TLS) On() bool { return t != nil && !t.Off }

// SASL logs in to Kafka.
type SASL struct {
	Mechanism    string `yaml:"mechanism"`
	Username     string `yaml:"username"`
	PasswordFile string `yaml:"password_file"`
	PasswordEnv  string `yaml:"password_env"`

	Principal string `yaml:"principal"`
	Keytab    string `yaml:"keytab"`
	// Service is the first part of the brokers' principals (default kafka).
	Service string `yaml:"service"`
}

// Password returns what the file or the variable holds now.
func (s *SASL) Password() (string, error) {
	password := os.Getenv(s.PasswordEnv)
	// The variable's name is not quoted: it may be the password, put there by mistake.
	empty := "kafka.sasl.password_env names a variable that is empty or not set"
	if s.PasswordFile != "" {
		text, err := ReadCredential("kafka.sasl.password_file", s.PasswordFile)
		if err != nil {
			return "", err
		}
		password, empty = string(text), "kafka.sasl.password_file: "+s.PasswordFile+" is empty"
	}
	switch password = strings.TrimRight(password, "\r\n"); {
	case password == "":
		return "", errors.New(empty)
	case strings.ContainsAny(password, "\r\n\x00"):
		return "", errors.New("kafka.sasl: the password must be one line of text")
	}
	return password, nil
}

// ReadCredential reads the text file that a key of the configuration names.
func ReadCredential(key, path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxCredentialSize+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	if len(text) > maxCredentialSize {
		return nil, fmt.Errorf("%s: %s is larger than %s", key, path, Bytes(maxCredentialSize))
	}
	return text, nil
}

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// kafkaSecurity opens no file, since commands that never connect may not be allowed to.
func (v *validator) kafkaSecurity(k Kafka) {
	if t := k.TLS; t.On() {
		v.require(t.CertFile != "" || t.KeyFile == "", "kafka.tls.cert_file", "is required with key_file")
		v.require(t.KeyFile != "" || t.CertFile == "", "kafka.tls.key_file", "is required with cert_file; it may be the same file")
		for name, value := range each[string](*t) {
			v.require(!strings.Contains(value, "-----BEGIN"), key("kafka.tls").child(name), "must be a file's name, not its content")
		}
	}
	s, at := k.SASL, key("kafka.sasl")
	if s == nil {
		return
	}
	v.require(s.Mechanism != "", at.child("mechanism"), "is required")
	v.oneOf(at.child("mechanism"), &s.Mechanism, Plain, ScramSHA256, ScramSHA512, GSSAPI)
	if s.Mechanism == GSSAPI {
		v.require(s.Username+s.PasswordFile+s.PasswordEnv == "", at, "with GSSAPI takes principal and keytab, not a username or password")
		v.require(s.Principal != "", at.child("principal"), "is required")
		v.require(s.Keytab != "", at.child("keytab"), "is required")
		return
	}
	v.require(s.Principal+s.Keytab+s.Service == "", at, "takes principal, keytab and service only with GSSAPI")
	v.require(s.Username != "", at.child("username"), "is required")
	v.require((s.PasswordFile == "") != (s.PasswordEnv == ""), at, "needs exactly one of password_file and password_env")
	v.require(s.PasswordEnv == "" || variableName.MatchString(s.PasswordEnv), at.child("password_env"), "must be a variable's name, with no $")
}
