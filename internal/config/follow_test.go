package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestBadFollowNamesTheCause(t *testing.T) {
	for follow, want := range map[string]string{
		"{take_over: true}":               "exactly one of group and camus_history",
		"{group: a, camus_history: /b}":   "exactly one of group and camus_history",
		"{group: ' a'}":                   "no space at either end",
		"{group: hourgate.consumer.text}": "one of hourgate's own groups",
		"{camus_history: '/${HOME}'}":     "not expanded",
		"{groups: a}":                     `"group"`,
	} {
		_, err := Parse("f", []byte("kafka: {brokers: ['k:1']}\nstorage: {root: r}\nsources: [{name: text, topics: t, follow: "+follow+"}]"))
		if text := fmt.Sprint(err); !strings.HasPrefix(text, "f:3: ") || !strings.Contains(text, want) {
			t.Errorf("%s: got %s, want %s", follow, text, want)
		}
	}
}
