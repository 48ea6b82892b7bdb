package config

import (
	"strings"
	"testing"
)

func TestOutputThatOutlivesItsSourceIsWarnedOf(t *testing.T) {
	const output = "output: 'out/${YEAR}${MONTH}${DAY}${HOUR}'"
	for loader, want := range map[string]string{
		"type: refine":                                      "",
		"type: refine, " + output:                           "loader a keeps its output for ever, while source text is purged after 90d; to delete that too, give the loader retention: 90d",
		"type: refine, retention: 180d, " + output:          "",
		"type: refine, columns: [{name: ip, type: string}]": "loader a keeps its output for ever",
		"type: command, command: [x], retention: 1d":        "loader a has no output, so its retention deletes only its job logs",
	} {
		c, err := Parse("c.yaml", []byte(minimal+"    retention: 90d\nloaders: [{name: a, "+loader+"}]\n"))
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(c.RetentionWarnings(), "\n"); !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", loader, got, want)
		}
	}
}
