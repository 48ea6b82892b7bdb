package config

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// MaxQuerySize is the longest SQL text, in bytes.
const MaxQuerySize = 64 << 10

// maxOwnChecks keeps an event, which carries every check's message, small.
const maxOwnChecks = 50

// fixedChecks appear in reports, and have no settings.
var fixedChecks = []string{"coverage", "importer", "limits", "operator"}

// OwnCheck is a check that the user defines: a query, a command or a Counter. A query passes if it returns no
// rows, and a command if it succeeds and prints nothing.
type OwnCheck struct {
	Name    string   `yaml:"-"`
	SQL     string   `yaml:"sql"`
	Command []string `yaml:"command"`
	// Timeout is for one attempt (default 1m, or 10m for a command). The hour has no verdict meanwhile.
	Timeout time.Duration `yaml:"timeout"`
	// Retries is how many more attempts are made when the check cannot run. A failed check is not retried.
	Retries int `yaml:"retries"`
	// Counter is zero for the other kinds.
	Counter `yaml:",inline"`
}

// decodeOwnCheck reads a key under checks that is none of the tunable ones.
func (d *decoder) decodeOwnCheck(name, value *yaml.Node, into *Checks, at key, tunable []string) error {
	if slices.Contains(fixedChecks, name.Value) {
		return errorAt(name, "%s is built in, and cannot be set or turned off", printable(at))
	}
	value, err := d.resolve(value)
	if err != nil {
		return err
	}
	misspelt := errorAt(name, "unknown key %.80q%s", name.Value, suggest(name.Value, tunable))
	if value.Kind != yaml.MappingNode {
		var on bool
		switch {
		case slices.ContainsFunc(tunable, func(t string) bool {
			most := 2
			// Earlier releases had no such settings, so a user's own check may have one of these names.
			if t == "outage" || t == "empty" {
				most = 1
			}
			return levenshtein.ComputeDistance(strings.ToLower(name.Value), t) <= most
		}):
			return misspelt
		case isNull(value) || value.Decode(&on) != nil || on:
			return mismatch(value, at, "false, or keys with sql, command or prometheus among them")
		}
		return nil
	}
	given := map[string]bool{}
	if err := d.eachPair(value, at, func(name, _ *yaml.Node) error { given[name.Value] = true; return nil }); err != nil {
		return err
	}
	isCounter := given["prometheus"] || given["query"]
	if !isCounter && !given["sql"] && !given["command"] && (given["warn"] || given["fail"] || given["min_records"]) {
		return misspelt
	}
	check := OwnCheck{Name: name.Value, Timeout: time.Minute, Retries: 2}
	if given["command"] {
		check.Timeout = 10 * time.Minute
	}
	if isCounter {
		check.Counter = DefaultCounter()
	}
	err = d.decode(value, reflect.ValueOf(&check).Elem(), at)
	into.Own = append(into.Own, check)
	return err
}

// replacesOutage turns the built-in outage check off if the user has defined a check of that name.
// Configurations that are older than the built-in check may have one.
func (d *decoder) replacesOutage(name, value *yaml.Node, checks *Checks, at key) bool {
	value, err := d.resolve(value)
	if name.Value != "outage" || err != nil || value.Kind != yaml.MappingNode {
		return false
	}
	_ = d.eachPair(value, at, func(name, _ *yaml.Node) error { // Decoding the value reports any error.
		checks.Outage.Off = checks.Outage.Off || slices.Contains([]string{"sql", "command", "prometheus"}, name.Value)
		return nil
	})
	return checks.Outage.Off
}

func (v *validator) ownCheck(at key, c OwnCheck) {
	v.name(at, c.Name)
	hasSQL, hasCommand := strings.TrimSpace(c.SQL) != "", len(c.Command) > 0
	if !hasSQL && !hasCommand && c.Counter != (Counter{}) {
		v.counter(at, c.Counter)
	} else {
		v.require(hasSQL || hasCommand, at, "needs sql, command or prometheus")
		v.require(!hasSQL || !hasCommand, at, "takes sql or command, not both")
		v.require(c.Counter == Counter{}, at, "has keys of a prometheus check beside sql or command; any row or line of output fails those")
	}
	v.require(len(c.SQL) <= MaxQuerySize, at.child("sql"), "is longer than %s", Bytes(MaxQuerySize))
	v.arguments(at.child("command"), c.Command)
	within(v, at.child("timeout"), c.Timeout, time.Millisecond, day)
	within(v, at.child("retries"), c.Retries, 0, 10)
}

// adaptOutage relaxes the outage check's default for two kinds of source: one without sequence numbers, which
// cannot prove that a silence lost nothing, and one whose hours may be empty.
func (d *decoder) adaptOutage(at key, s *Source) {
	switch _, given := d.lines[at.child("checks.outage.fail")]; {
	case given:
	case !s.Checks.Empty:
		s.Checks.Outage.Fail = nil
	case s.Fields.Sequence == "":
		s.Checks.Outage.Fail = new(50.0)
	}
}
