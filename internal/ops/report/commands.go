package report

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hourgate/hourgate/internal/hour"
)

// maxSpans is how many spans one step covers: the latest. The others come up once those are dealt with.
const maxSpans = 10

// Step is something to do next. Its command can be pasted into a POSIX shell as it is.
type Step struct {
	Purpose string `json:"purpose"`
	Command string `json:"command"`
}

// Commands spells hourgate's commands for a shell. The zero value relies on $HOURGATE_CONFIG.
type Commands struct{ configFile string }

// CommandsFor returns Commands that name a configuration file, unless that is empty.
func CommandsFor(configFile string) Commands {
	if absolute, err := filepath.Abs(configFile); err == nil && configFile != "" {
		configFile = absolute
	}
	return Commands{configFile}
}

// Step quotes each argument that needs it.
func (c Commands) Step(purpose string, args ...string) Step {
	if c.configFile != "" {
		args = append(args[:len(args):len(args)], "--config", c.configFile)
	}
	command := "hourgate"
	for _, arg := range args {
		command += " " + quote(arg)
	}
	return Step{purpose, command}
}

// Each repeats a command for some spans, so that it touches no hour between them. The span goes after before.
func (c Commands) Each(purpose string, before []string, spans hour.Spans, after ...string) Step {
	if len(spans) > maxSpans {
		spans, purpose = spans[len(spans)-maxSpans:], fmt.Sprintf("%s (the latest %d spans)", purpose, maxSpans)
	}
	commands := make([]string, len(spans))
	for i, span := range spans {
		commands[i] = c.Step("", append(append(before[:len(before):len(before)], span.String()), after...)...).Command
	}
	return Step{purpose, strings.Join(commands, "; ")}
}

var plainWord = regexp.MustCompile(`^[\w./:@+,-]+$`)

func quote(arg string) string {
	if plainWord.MatchString(arg) {
		return arg
	}
	return "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
}
