package config

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

const maxHeaderSize = 16 << 10

var (
	pastedCredential = regexp.MustCompile(`^` + secretPrefix + `|^(?i:bearer|basic) |-----BEGIN`)
	authorization    = regexp.MustCompile(`^(?i:authorization: *)?([\w-]+ [ -~]+)$`)
)

// endpoint checks the address of a server that hourgate calls. It opens no file. Its errors never quote the
// URL, which may hold a token.
func (v *validator) endpoint(at key, urlKey, address, authorizationFile, caFile string) {
	v.fileName(at.child("authorization_file"), authorizationFile)
	v.fileName(at.child("ca_file"), caFile)
	v.require(address != "", at.child(urlKey), "is required")
	u, err := url.Parse(address)
	valid := err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && !strings.Contains(address, " ")
	v.require(valid, at.child(urlKey), "must be http://HOST/… or https://HOST/…, with spaces and other special characters percent-encoded")
	if valid {
		_, _, portFits := splitAddress(":" + u.Port())
		v.require(u.Port() == "" || portFits, at.child(urlKey), "has a port above 65535")
		v.require(!strings.Contains(address, "${"), at.child(urlKey), "must be written out: ${...} is not expanded")
		v.require(u.Scheme == "https" || caFile == "", at.child("ca_file"), "needs an https URL")
		v.require(u.User == nil || authorizationFile == "", at.child("authorization_file"), "cannot be used with a user in the URL")
	}
}

func (v *validator) fileName(at key, name string) {
	v.require(!pastedCredential.MatchString(name), at, "must be a file's name, not its content")
}

// Credentials is what the files of a webhook or a check hold. A field is zero if its file is not set.
type Credentials struct {
	Keys          [][]byte
	Authorization string
	Authorities   *x509.CertPool
}

// readCredentials names the owner in its errors, and quotes nothing from the files.
func readCredentials(owner, secretFile, authorizationFile, caFile string) (c Credentials, err error) {
	read := func(key, file string, parse func(text string) error) {
		if file == "" || err != nil {
			return
		}
		var text []byte
		if text, err = ReadCredential(owner+": "+key, file); err == nil {
			if err = parse(strings.TrimSpace(string(text))); err != nil {
				err = fmt.Errorf("%s: %s: %s %w", owner, key, file, err)
			}
		}
	}
	read("secret_file", secretFile, func(text string) (err error) {
		c.Keys, err = parseSecrets(text)
		return err
	})
	read("authorization_file", authorizationFile, func(text string) error {
		match := authorization.FindStringSubmatch(text)
		if match == nil || len(text) > maxHeaderSize {
			return fmt.Errorf(`must be one line of up to %s, such as "Bearer TOKEN"`, Bytes(maxHeaderSize))
		}
		c.Authorization = match[1]
		return nil
	})
	read("ca_file", caFile, func(text string) error {
		if c.Authorities = x509.NewCertPool(); !c.Authorities.AppendCertsFromPEM([]byte(text)) {
			return errors.New("holds no PEM certificate")
		}
		return nil
	})
	return c, err
}
