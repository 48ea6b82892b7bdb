package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const flink = "internal/test/bench/flink/run.sh"

func duckDB(args ...string) []string {
	return append([]string{os.Getenv("HOURGATE_TEST_PYTHON"), "internal/test/bench/peers/with_duckdb.py"}, args...)
}

func spark(args ...string) []string {
	return append([]string{filepath.Join(os.Getenv("HOURGATE_TEST_SPARK"), "python"), "internal/test/bench/peers/with_spark.py"}, args...)
}

// runPeer measures another program. A peer prints "started" after its start-up, then does its work, then
// prints "done " and a JSON object, which is decoded into answer. It exits when its input closes, so
// that /proc can be read at both lines.
func runPeer(ctx context.Context, command []string, answer any) (c cost, err error) {
	cmd := exec.Command(command[0], command[1:]...)
	input, err := cmd.StdinPipe()
	if err != nil {
		return c, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return c, err
	}
	p, err := startProcess(ctx, cmd)
	if err != nil {
		return c, err
	}
	defer p.kill()
	lines := bufio.NewScanner(output)
	expect := func(word string) (rest string, u usage, err error) {
		if !lines.Scan() {
			<-p.running.Done()
			return "", u, p.explain(fmt.Errorf("no line %q: %w", word, context.Cause(p.running)))
		}
		rest, found := strings.CutPrefix(lines.Text(), word)
		if !found {
			return "", u, p.explain(fmt.Errorf("it printed %.200q in place of %q", lines.Text(), word))
		}
		u, err = p.usage()
		return rest, u, err
	}
	if _, c.startUp, err = expect("started"); err != nil {
		return c, err
	}
	text, total, err := expect("done ")
	if err != nil {
		return c, err
	}
	c.usage = total.since(c.startUp)
	return c, errors.Join(json.Unmarshal([]byte(text), answer), input.Close(), p.wait())
}

// outputOf runs a command that is not measured.
func outputOf(ctx context.Context, command ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, *timeout)
	defer cancel()
	output, err := exec.CommandContext(ctx, command[0], command[1:]...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, exit.Stderr)
	}
	return output, err
}

// inScratch lends a path that does not exist yet, and removes it afterwards.
func inScratch(work func(out string) error) error {
	dir, err := os.MkdirTemp("", "hourgate-bench")
	if err != nil {
		return err
	}
	defer func() { leftBehind(os.RemoveAll(dir)) }()
	return work(filepath.Join(dir, "out"))
}
