package config

import (
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestOwnChecksKeepTheirOrderAndCanBeTurnedOff(t *testing.T) {
	got, err := Parse("c.yaml", []byte(minimal+`    checks: &shared
      silent_hosts: {fail: 10}
      drift: {fail: 200, min_records: 5}
      in_hive: {command: [spark-sql, -d, 'year=${year}'], retries: 0}
      few_hosts: {sql: SELECT 1}
  - name: upload
    topics: upload
    checks: {<<: *shared, few_hosts: false, drift: false}
`))
	if err != nil {
		t.Fatal(err)
	}
	text, upload := defaultChecks(), defaultChecks()
	text.SilentHosts.Fail, upload.SilentHosts.Fail = new(10.0), new(10.0)
	text.Drift.Fail, text.Drift.MinRecords, upload.Drift.Off = new(200.0), 5, true
	text.Own = []OwnCheck{
		{Name: "in_hive", Command: []string{"spark-sql", "-d", "year=${year}"}, Timeout: 10 * time.Minute},
		{Name: "few_hosts", SQL: "SELECT 1", Timeout: time.Minute, Retries: 2},
	}
	upload.Own = text.Own[:1]
	for i, want := range []Checks{text, upload} {
		if !reflect.DeepEqual(got.Sources[i].Checks, want) {
			t.Errorf("got  %+v\nwant %+v", got.Sources[i].Checks, want)
		}
	}
}

func TestWrongChecks(t *testing.T) {
	for checks, want := range map[string]string{
		"los: {warn: 1}":                          `unknown key "los"; did you mean "loss"?`,
		"drfit: false":                            `unknown key "drfit"; did you mean "drift"?`,
		"empty: {warn: 1}":                        "checks.empty must be true or false",
		"emty: false":                             `did you mean "empty"?`,
		"coverage: false":                         "checks.coverage is built in",
		"mine: {query: up}":                       "checks.mine.prometheus is required",
		"mine: {prometheus: 'http://p:9090'}":     "checks.mine.query is required",
		"mine: {prometheus: 'p:9090', query: up}": "checks.mine.prometheus must be http://",
		"mine: {prometheus: 'http://p/api/v1/query', query: up}": "server's own address",
		"mine: {prometheus: 'http://p', query: up, fail: 200}":   "checks.mine.fail must be from 0 to 100",
		"mine: {prometheus: 'http://p', query: up, sql: a}":      "has keys of a prometheus check",
		"mine: {sql: a, fail: 5}":                                "has keys of a prometheus check",
		"operator: {sql: SELECT 1}":                              "checks.operator is built in",
		"loss: {sql: SELECT 1}":                                  `unknown key "sql"`,
		"mine: SELECT 1":                                         "checks.mine must be false, or keys with sql, command or prometheus",
		"mine: true":                                             "checks.mine must be false, or keys",
		"mine: ":                                                 "checks.mine must be false, or keys",
		"mine: {sql: ' '}":                                       "checks.mine needs sql, command or prometheus",
		"mine: {sql: a, command: b}":                             "checks.mine takes sql or command, not both",
		"mine: {comand: b}":                                      `did you mean "command"?`,
		"mine: {command: hive -f a}":                             "checks.mine.command must be a list of arguments",
		"mine: {sql: a, timeout: 0s}":                            "checks.mine.timeout must be from 1ms to 1d",
		"mine: {sql: a, retries: -1}":                            "checks.mine.retries must be from 0 to 10",
		"My Check: {sql: a}":                                     "checks.My Check must be up to 64 of",
		"drift: {warn: -25}":                                     "checks.drift.warn must be from 0",
		"drift: {min_records: -1}":                               "checks.drift.min_records must be from 0",
		"silent_hosts: {fail: 100.01}":                           "checks.silent_hosts.fail must be from 0 to 100",
	} {
		_, err := Parse("c.yaml", []byte(minimal+"    checks: {"+checks+"}\n"))
		if err == nil || !strings.HasPrefix(err.Error(), "c.yaml:6: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got  %v\n want %s", checks, err, want)
		}
	}
}

func TestOutageLimitFollowsTheSource(t *testing.T) {
	for settings, want := range map[string]*float64{
		"hosts: ephemeral":         new(10.0),
		"fields: {sequence: null}": new(50.0),
		"fields: {sequence: null}\n    checks: {outage: {warn: 1}}":  new(50.0),
		"fields: {sequence: null}\n    checks: {outage: {fail: 10}}": new(10.0),
		"checks: {empty: false}":                                     nil,
		"checks: {empty: false, outage: {fail: 30}}":                 new(30.0),
	} {
		c, err := Parse("c.yaml", []byte(minimal+"    "+settings+"\n"))
		if err != nil {
			t.Fatal(err)
		}
		if got := c.Sources[0].Checks.Outage.Fail; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", settings, got, want)
		}
	}
}
