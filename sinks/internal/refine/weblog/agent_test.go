package weblog

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"regexp/syntax"
	"strings"
	"testing"
	"time"

	"github.com/ua-parser/uap-go/uaparser"

	"github.com/hourgate/hourgate/internal/record/traffic"
	"github.com/hourgate/hourgate/internal/test/testenv"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func commonAgents(t testing.TB, count int) (agents []string) {
	g, err := traffic.New(traffic.Plan{Seed: 1, Start: time.Unix(1772373600, 0), Duration: time.Hour, Hosts: 50, Rate: 100})
	check(t, err)
	seen := map[string]bool{}
	for r := range g.Records() {
		var record struct {
			Agent string `json:"user_agent"`
		}
		check(t, json.Unmarshal(r.Value, &record))
		if !seen[record.Agent] {
			seen[record.Agent], agents = true, append(agents, record.Agent)
		}
		if len(agents) == count {
			break
		}
	}
	return agents
}

// invent makes a text that is likely to match re.
func invent(re *syntax.Regexp, r *rand.Rand) (text string) {
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase != 0 && r.IntN(2) == 0 {
			return strings.NewReplacer("k", "\u212a", "s", "\u017f").Replace(strings.ToLower(string(re.Rune)))
		}
		return string(re.Rune)
	case syntax.OpCharClass:
		i := 2 * r.IntN(len(re.Rune)/2)
		return string(re.Rune[i] + r.Int32N(min(re.Rune[i+1]-re.Rune[i]+1, 64)))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "x"
	case syntax.OpAlternate:
		return invent(re.Sub[r.IntN(len(re.Sub))], r)
	case syntax.OpQuest, syntax.OpStar:
		return strings.Repeat(invent(re.Sub[0], r), r.IntN(2))
	case syntax.OpRepeat:
		return strings.Repeat(invent(re.Sub[0], r), max(re.Min, r.IntN(2)))
	default:
		for _, sub := range re.Sub {
			text += invent(sub, r)
		}
		return text
	}
}

// Besides common agents it takes one made up from each pattern, so that rare rules are reached too.
func TestAgentsAreParsedAsByPlainUAP(t *testing.T) {
	rules, err := BuiltInAgentRules()
	check(t, err)
	plain, err := uaparser.New()
	check(t, err)
	agents, r := append(commonAgents(t, 200), "", "-"), rand.New(rand.NewPCG(1, 2))
	var matches int
	for _, list := range [][]agentRule{rules.browsers, rules.systems, rules.devices} {
		for _, rule := range list {
			re, err := syntax.Parse(rule.pattern().String(), syntax.Perl)
			check(t, err)
			agents = append(agents, invent(re, r))
			for range 20 {
				if text := invent(re, r); rule.pattern().MatchString(text) {
					if matches++; !rules.filter.Scan(text).MayMatch(rule.number) {
						t.Errorf("the filter keeps %q from %s", text, re)
					}
				}
			}
		}
	}
	if matches < 20_000 {
		t.Errorf("only %d made-up agents matched their patterns", matches)
	}
	for _, agent := range agents {
		c := plain.Parse(agent)
		want := Agent{c.UserAgent.Family, cmp.Or(c.UserAgent.Major, "-"), c.Device.Family, c.Os.Family, cmp.Or(c.Os.Major, "-"), cmp.Or(c.Os.Minor, "-")}
		if got := rules.Parse([]byte(agent)); got != want && Length([]byte(agent)) <= maxAgent {
			t.Errorf("%q: got %v, want %v", agent, got, want)
		}
	}
}

// BenchmarkNewAgent compares the prefilter with uap-go, which tries every pattern, on agents that no cache holds.
func BenchmarkNewAgent(b *testing.B) {
	rules, err := BuiltInAgentRules()
	check(b, err)
	plain, err := uaparser.New(uaparser.WithCacheSize(1))
	check(b, err)
	agents := commonAgents(b, 3000)
	run := func(name string, parse func(agent string)) {
		b.Run(name, func(b *testing.B) {
			start := testenv.CPUTime(b)
			for i := 0; b.Loop(); i++ {
				parse(agents[i%len(agents)])
			}
			b.ReportMetric(float64(testenv.CPUTime(b)-start)/float64(b.N), "cpu-ns/op")
		})
	}
	run("prefilter", func(agent string) { rules.Parse([]byte(agent)) })
	run("uap-go", func(agent string) { plain.Parse(agent) })
}
