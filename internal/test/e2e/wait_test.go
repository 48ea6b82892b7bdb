package e2e

import (
	"bufio"
	"os/exec"
	"strings"
	"testing"
)

func TestWaitBlocksUntilAnHourIsReadyGoodOrLoaded(t *testing.T) {
	r := newRig(t, 1)
	r.loaders(object{"name": "works", "type": "command", "command": "true"}, object{"name": "breaks", "type": "command", "command": "false", "retries": 0})
	r.start()
	first := h0.String()
	r.says(1, "Timed out: text "+first+" is not ready", "wait", "text", first, "--timeout", "0")
	r.says(2, "it has works, breaks", "wait", "text", first, "--for", "god")
	r.says(2, "--timeout", "wait", "text", first, "--timeout", "soon")

	r.send(make(fleet, 2).records(at(h0, 0), at(h0, 62))...)
	r.says(0, "is ready", "wait", "text", first, "--for", "ready")
	r.says(0, `"reached":true,"revision":1`, "wait", "text", first, "--json")
	equal(t, "the flag stands", r.flagged(h0, "_GOOD"), true)
	r.says(0, "is loaded by works", "wait", "text", first, "--for", "works", "--timeout", "1d")
	r.says(1, "is not loaded", "wait", "text", first, "--for", "breaks", "--timeout", "0")

	// A bad hour is waited for, since it may turn good.
	r.says(0, "bad", "reject", "text", first, "--reason", "test")
	r.says(1, "loads only good hours", "wait", "text", first, "--for", "works", "--timeout", "0")
	waiting := exec.CommandContext(t.Context(), binary, "wait", "text", first, "--config", r.config("127.0.0.1:0"), "--timeout", "2m")
	progress, err := waiting.StderrPipe()
	must(t, err)
	must(t, waiting.Start())
	line, err := bufio.NewReader(progress).ReadString('\n')
	must(t, err)
	equal(t, line, strings.Contains(line, "is bad"), true)
	r.says(0, "good", "accept", "text", first, "--reason", "test")
	must(t, waiting.Wait())
}
