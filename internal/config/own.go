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
var fixedChecks = []string{"coverage", "empty", "importer", "limits", "operator"}

// OwnCheck is a query or a command. No rows, or no output, is a pass.
type OwnCheck struct {
	Name    string   `yaml:"-"`
	SQL     string   `yaml:"sql"`
	Command []string `yaml:"command"`
	// Timeout is for one attempt (default 1m for a query, 10m for a command). The hour has no verdict meanwhile.
	Timeout time.Duration `yaml:"timeout"`
	// Retries is how many attempts may follow one that erred.
	Retries int `yaml:"retries"`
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
			return t != "outage" && levenshtein.ComputeDistance(strings.ToLower(name.Value), t) <= 2
		}):
			return misspelt
		case isNull(value) || value.Decode(&on) != nil || on:
			return mismatch(value, at, "false, or keys with sql or command among them")
		}
		return nil
	}
	given := map[string]bool{}
	if err := d.eachPair(value, at, func(name, _ *yaml.Node) error { given[name.Value] = true; return nil }); err != nil {
		return err
	}
	if !given["sql"] && !given["command"] && (given["warn"] || given["fail"] || given["min_records"]) {
		return misspelt
	}
	check := OwnCheck{Name: name.Value, Timeout: time.Minute, Retries: 2}
	if given["command"] {
		check.Timeout = 10 * time.Minute
	}
	err = d.decode(value, reflect.ValueOf(&check).Elem(), at)
	into.Own = append(into.Own, check)
	return err
}

// replacesOutage turns the built-in check off if the user has a query or a command of that name, as
// configurations could before there was one.
func (d *decoder) replacesOutage(name, value *yaml.Node, checks *Checks, at key) bool {
	value, err := d.resolve(value)
	if name.Value != "outage" || err != nil || value.Kind != yaml.MappingNode {
		return false
	}
	_ = d.eachPair(value, at, func(name, _ *yaml.Node) error { // Decoding the value reports any error.
		checks.Outage.Off = checks.Outage.Off || name.Value == "sql" || name.Value == "command"
		return nil
	})
	return checks.Outage.Off
}

func (v *validator) ownCheck(at key, c OwnCheck) {
	v.name(at, c.Name)
	hasSQL, hasCommand := strings.TrimSpace(c.SQL) != "", len(c.Command) > 0
	v.require(hasSQL || hasCommand, at, "needs sql or command")
	v.require(!hasSQL || !hasCommand, at, "takes sql or command, not both")
	v.require(len(c.SQL) <= MaxQuerySize, at.child("sql"), "is longer than %s", Bytes(MaxQuerySize))
	v.arguments(at.child("command"), c.Command)
	within(v, at.child("timeout"), c.Timeout, time.Millisecond, day)
	within(v, at.child("retries"), c.Retries, 0, 10)
}
