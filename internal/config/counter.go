package config

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"
)

// Counter is the settings of a check that compares an hour with the producers' own count of their records.
type Counter struct {
	// Prometheus is the address of a server with Prometheus's query API.
	Prometheus string `yaml:"prometheus"`
	// Query gives, at an hour's end, how many records were written in it.
	Query string   `yaml:"query"`
	Warn  *float64 `yaml:"warn"`
	Fail  *float64 `yaml:"fail"`
	// HostLabel is the label whose values are those of fields.host.
	HostLabel string `yaml:"host_label"`
	// MinRecords is the smallest count worth comparing with.
	MinRecords int `yaml:"min_records"`
	// Delay is how long to wait after the hour's end, so that Prometheus has stored the hour's last scrape.
	Delay             time.Duration `yaml:"delay"`
	AuthorizationFile string        `yaml:"authorization_file"`
	CAFile            string        `yaml:"ca_file"`
}

// DefaultCounter returns the settings that lack only the address and the query.
func DefaultCounter() Counter {
	return Counter{Warn: new(2.0), Fail: new(5.0), HostLabel: "host", MinRecords: 1000, Delay: time.Minute}
}

// Credentials reads the check's authorization and CA files afresh. The check must have a Counter.
func (c *OwnCheck) Credentials() (Credentials, error) {
	return readCredentials("check "+c.Name, "", c.AuthorizationFile, c.CAFile)
}

var queryPage = regexp.MustCompile(`(/api/v1(/query(_range)?)?|/graph|/query|/metrics)/?$|[?#]`)

func (v *validator) counter(at key, c Counter) {
	v.endpoint(at, "prometheus", c.Prometheus, c.AuthorizationFile, c.CAFile)
	v.require(!queryPage.MatchString(c.Prometheus), at.child("prometheus"), "must be the Prometheus server's own address, such as http://prometheus:9090, without /api/v1, /graph, /metrics or a query")
	v.require(strings.TrimSpace(c.Query) != "", at.child("query"), "is required")
	v.require(len(c.Query) <= MaxQuerySize, at.child("query"), "is longer than %s", Bytes(MaxQuerySize))
	v.thresholds(at, c, 100)
	within(v, at.child("min_records"), c.MinRecords, 0, math.MaxInt)
	within(v, at.child("delay"), c.Delay, 0, day)
}

// CheckCounterFiles reports the first file of a source's prometheus checks that could not be used.
func (s *Source) CheckCounterFiles() error {
	for i := range s.Checks.Own {
		if _, err := s.Checks.Own[i].Credentials(); err != nil {
			return fmt.Errorf("source %s: %w", s.Name, err)
		}
	}
	return nil
}
