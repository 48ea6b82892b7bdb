package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	word := regexp.MustCompile(`"[^"]*"|\S+`)
	for _, cmd := range allCommands(rootCommand()) {
		if cmd.Hidden || cmd.HasSubCommands() {
			continue
		}
		if cmd.Example == "" {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for line := range strings.Lines(cmd.Example) {
			found, args, err := rootCommand().Find(word.FindAllString(line, -1)[1:])
			if err == nil {
				err = found.ParseFlags(args)
			}
			if err == nil {
				err = found.ValidateArgs(found.Flags().Args())
			}
			if err != nil || found.CommandPath() != cmd.CommandPath() {
				t.Errorf("%s: runs %s: %v", line, found.CommandPath(), err)
			}
		}
	}
}
