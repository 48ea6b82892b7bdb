package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/hour"
)

const (
	deploymentName = "hourgate"
	sourceName     = "web"
	ownCheckName   = "audit"
	// rawRoot does not name the source, so that a source with a new name would share its folders.
	rawRoot = "raw/"
	// off stands for a check that is turned off. No percentage is above it.
	off = 100
)

// goodFlags are all the names that the operator ever gives flags.good.
var goodFlags = []string{"_GOOD", "_SUCCESS"}

func failsOwnCheck(h hour.Hour) bool { return h%7 == 0 }

// settings is a configuration file. The oracle reads these fields, and the product their YAML.
type settings struct {
	name, sourceName, root, path, timeField, start string
	topics, ready, checked, good                   []string
	// These are in seconds.
	grace, idleAfter, maxWait, reviseAfter, reopenWindow, commitAge, retention int64
	commitSize, hosts                                                          int
	// These are the percentages above which the checks fail.
	loss, incomplete, outage int
	ownCheck                 bool
}

func (s settings) lists(topic string) bool { return slices.Contains(s.topics, topic) }

func drawSettings(d dice, twoTopics bool) settings {
	s := settings{
		name: deploymentName, sourceName: sourceName, root: "/lake", path: rawRoot + "${YEAR}-${MONTH}-${DAY}T${HOUR}", timeField: "dt", start: "earliest",
		topics: []string{mainTopic}, ready: []string{"_PARTITIONED"}, checked: []string{"_CHECKED"}, good: goodFlags[:pick(d, 1, 2)],
		grace: 30, idleAfter: 2 * minute, maxWait: 15 * minute, reviseAfter: 3 * minute, commitAge: 10 * minute,
		reopenWindow: pick(d, 7*days, 7*days, 2*hours, hours), commitSize: 256 << 20, hosts: 10_000,
		loss: 2, incomplete: 2, outage: 10, ownCheck: d.percent(20),
	}
	if twoTopics && d.percent(60) {
		s.topics = []string{mainTopic, otherTopic}
	}
	return s
}

// drawEdit returns a change that the product must take, and what it is in words.
func drawEdit(d dice, twoTopics bool) (what string, apply func(*settings)) {
	if twoTopics && d.percent(45) {
		return set("topics", func(s *settings) *[]string { return &s.topics },
			pick(d, []string{mainTopic, otherTopic}, []string{mainTopic, otherTopic}, []string{mainTopic}, []string{mainTopic}, []string{otherTopic}))
	}
	switch d.IntN(21) {
	case 0, 1, 2:
		return set("flags.good", func(s *settings) *[]string { return &s.good }, pick(d, goodFlags, goodFlags[:1], goodFlags[1:]))
	case 3:
		return set("flags.checked", func(s *settings) *[]string { return &s.checked }, pick(d, []string{"_CHECKED"}, []string{"_REPORT"}, nil))
	case 4:
		return set("flags.ready", func(s *settings) *[]string { return &s.ready }, pick(d, []string{"_PARTITIONED"}, []string{"_READY"}, nil))
	case 5, 6, 7:
		return set("reopen_window", func(s *settings) *int64 { return &s.reopenWindow }, pick(d, hours, 2*hours, 7*days, 7*days))
	case 8:
		return set("grace", func(s *settings) *int64 { return &s.grace }, pick(d, 10, 30, 5*minute))
	case 9:
		return set("idle_after", func(s *settings) *int64 { return &s.idleAfter }, pick(d, minute, 2*minute, 5*minute))
	case 10:
		return set("max_wait", func(s *settings) *int64 { return &s.maxWait }, pick(d, 5*minute, 15*minute, 30*minute))
	case 11:
		return set("revise_after", func(s *settings) *int64 { return &s.reviseAfter }, pick(d, 1, minute, 5*minute))
	case 12:
		return set("commit.age", func(s *settings) *int64 { return &s.commitAge }, pick(d, 3*minute, 10*minute, 30*minute))
	case 13:
		return set("commit.size", func(s *settings) *int { return &s.commitSize }, pick(d, 4<<10, 256<<20))
	case 14:
		return set("limits.hosts", func(s *settings) *int { return &s.hosts }, pick(d, 2, 10_000))
	case 15:
		return set("checks.loss.fail", func(s *settings) *int { return &s.loss }, pick(d, 1, 2, 20, off))
	case 16:
		return set("checks.incomplete.fail", func(s *settings) *int { return &s.incomplete }, pick(d, 1, 2, 20, off))
	case 17:
		return set("checks.outage.fail", func(s *settings) *int { return &s.outage }, pick(d, 10, 50, off))
	case 18:
		return set("retention", func(s *settings) *int64 { return &s.retention }, pick(d, 0, hours, 2*hours))
	case 19:
		return set("start", func(s *settings) *string { return &s.start }, "latest")
	}
	return set("a check of the user's own", func(s *settings) *bool { return &s.ownCheck }, d.percent(50))
}

func set[T any](key string, field func(*settings) *T, value T) (string, func(*settings)) {
	return fmt.Sprintf("%s: %v", key, value), func(s *settings) { *field(s) = value }
}

func (s settings) summary() string {
	return fmt.Sprintf("topics %v; flags.good %v; reopen_window %d h; a check of the user's own: %t", s.topics, s.good, s.reopenWindow/hours, s.ownCheck)
}

func (s settings) parse() *config.Config {
	list := func(names []string) string { return "[" + strings.Join(names, ", ") + "]" }
	threshold := func(percent int) string {
		if percent == off {
			return "false"
		}
		return fmt.Sprintf("{fail: %d}", percent)
	}
	text := fmt.Sprintf(`name: %s
kafka: {brokers: ['127.0.0.1:9092']}
storage: {root: %s}
sources:
  - name: %s
    topics: %s
    start: %s
    path: %s
    fields: {time: %s}
    flags: {ready: %s, checked: %s, good: %s}
    readiness: {grace: %ds, idle_after: %ds, max_wait: %ds, revise_after: %ds, reopen_window: %ds}
    retention: %ds
    commit: {age: %ds, size: %d}
    limits: {hosts: %d}
    checks:
      loss: %s
      incomplete: %s
      outage: %s
`, s.name, s.root, s.sourceName, list(s.topics), s.start, s.path, s.timeField, list(s.ready), list(s.checked), list(s.good),
		s.grace, s.idleAfter, s.maxWait, s.reviseAfter, s.reopenWindow, s.retention, s.commitAge, s.commitSize, s.hosts,
		threshold(s.loss), threshold(s.incomplete), threshold(s.outage))
	if s.ownCheck {
		text += "      " + ownCheckName + ": {command: [audit]}\n"
	}
	c, err := config.Parse("hourgate.yaml", []byte(text))
	if err != nil {
		panic(fmt.Sprintf("%v in\n%s", err, text))
	}
	return c
}
