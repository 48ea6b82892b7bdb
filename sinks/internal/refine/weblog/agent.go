package weblog

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ua-parser/uap-go/uaparser"
	"go.yaml.in/yaml/v3"

	"github.com/hourgate/hourgate/sinks/internal/refine/prefilter"
)

// maxAgent is the longest user agent that is parsed, in UTF-16 units.
const maxAgent = 400

// Agent is what ua-parser makes of a user agent. A value that it does not give is "-".
type Agent struct {
	BrowserFamily, BrowserMajor string
	DeviceFamily                string
	OSFamily, OSMajor, OSMinor  string
}

// AgentRules are ua-parser's. They give uap-go's answers, but try only the few patterns whose
// literals an agent holds. They are safe for concurrent use.
type AgentRules struct {
	filter                     prefilter.Set
	browsers, systems, devices []agentRule
}

type agentRule struct {
	number  int // In the filter.
	pattern func() *regexp.Regexp
	// templates give the family, and then the parts of the version.
	templates []string
}

// BuiltInAgentRules are those that uap-go ships.
var BuiltInAgentRules = sync.OnceValues(func() (*AgentRules, error) { return ParseAgentRules(uaparser.DefinitionYaml) })

// ParseAgentRules reads a file in the form of uap-core's regexes.yaml.
func ParseAgentRules(file []byte) (*AgentRules, error) {
	var lists uaparser.RegexDefinitions
	if err := yaml.Unmarshal(file, &lists); err != nil {
		return nil, err
	}
	if len(lists.UA)+len(lists.OS)+len(lists.Device) == 0 {
		return nil, errors.New("it has no user_agent_parsers, os_parsers or device_parsers")
	}
	if slices.Contains(lists.UA, nil) || slices.Contains(lists.OS, nil) || slices.Contains(lists.Device, nil) {
		return nil, errors.New("it has an empty rule")
	}
	r := &AgentRules{}
	var err error
	add := func(list *[]agentRule, name, flags, pattern string, templates ...string) {
		rule, problem := r.newRule(flags, pattern, templates)
		if problem != nil && err == nil {
			err = fmt.Errorf("rule %d of %s: %w", len(*list)+1, name, problem)
		}
		*list = append(*list, rule)
	}
	for _, p := range lists.UA {
		add(&r.browsers, "user_agent_parsers", p.Flags, p.Expr, p.FamilyReplacement, p.V1Replacement)
	}
	for _, p := range lists.OS {
		add(&r.systems, "os_parsers", p.Flags, p.Expr, p.OSReplacement, p.V1Replacement, p.V2Replacement)
	}
	for _, p := range lists.Device {
		add(&r.devices, "device_parsers", p.Flags, p.Expr, p.DeviceReplacement)
	}
	return r, err
}

func (r *AgentRules) newRule(flags, pattern string, templates []string) (agentRule, error) {
	if pattern == "" {
		return agentRule{}, errors.New("it has no regex")
	}
	if flags != "" {
		pattern = "(?" + flags + ")" + pattern
	}
	for i := range templates {
		templates[i] = cmp.Or(templates[i], fmt.Sprint("$", i+1))
	}
	number, err := r.filter.Add(pattern)
	// Most patterns are never tried, so each is compiled when it first is.
	return agentRule{number, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) }), templates}, err
}

// Parse is slow enough to want a cache.
func (r *AgentRules) Parse(agent []byte) Agent {
	if Length(agent) > maxAgent {
		return Agent{"-", "-", "-", "-", "-", "-"}
	}
	text := string(agent)
	found := r.filter.Scan(text)
	asIs := func(family string) string { return family }
	browser, system := firstMatch(r.browsers, found, text, asIs), firstMatch(r.systems, found, text, asIs)
	device := firstMatch(r.devices, found, text, strings.TrimSpace)
	return Agent{browser[0], browser[1], device[0], system[0], system[1], system[2]}
}

// firstMatch returns the values of the first rule that gives a family.
func firstMatch(rules []agentRule, found *prefilter.Found, agent string, tidy func(string) string) (values [3]string) {
	for i := 0; i < len(rules) && values[0] == ""; i++ {
		if !found.MayMatch(rules[i].number) {
			continue
		}
		pattern := rules[i].pattern()
		if groups := pattern.FindStringSubmatchIndex(agent); groups != nil {
			for j, template := range rules[i].templates {
				values[j] = tidy(string(pattern.ExpandString(nil, template, agent, groups)))
			}
		}
	}
	return [3]string{cmp.Or(values[0], "Other"), cmp.Or(values[1], "-"), cmp.Or(values[2], "-")}
}
