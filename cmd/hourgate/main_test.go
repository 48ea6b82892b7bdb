package main

import (
	"fmt"
	"net"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hourgate/hourgate/internal/ops/embedded"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"hourgate": main}) }

func TestCommands(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"configure": configure, "exits": exits, "eventually": eventually, "await": await},
	})
}

// configure FILE up|down fills in the file's BROKER, with one that has the topic logs or a closed port.
func configure(ts *testscript.TestScript, _ bool, args []string) {
	var address string
	if args[1] == "up" {
		broker, err := embedded.Start("logs", 2)
		ts.Check(err)
		ts.Defer(broker.Close)
		address = broker.Addresses()[0]
	} else {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		ts.Check(err)
		address = listener.Addr().String()
		ts.Check(listener.Close())
	}
	text := strings.ReplaceAll(ts.ReadFile(args[0]), "BROKER", address)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
}

// exits CODE ARG... runs hourgate. With code 2, standard error must be one line.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec("hourgate", args[1:]...); fmt.Sprint(err) != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
	if args[0] == "2" && strings.Count(ts.ReadFile("stderr"), "\n") != 1 {
		ts.Fatalf("standard error is not one line")
	}
}

// eventually PATTERN ARG... runs hourgate until its output matches.
func eventually(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile(args[0])
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if ts.Exec("hourgate", args[1:]...) == nil && pattern.MatchString(ts.ReadFile("stdout")) {
			return
		}
	}
	ts.Fatalf("the output never matched %s", pattern)
}

// await FILE PATTERN returns when a background command has written a match to the file.
func await(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile(args[1])
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if text, err := os.ReadFile(ts.MkAbs(args[0])); err == nil && pattern.Match(text) {
			return
		}
	}
	ts.Fatalf("%s never matched %s", args[0], pattern)
}
