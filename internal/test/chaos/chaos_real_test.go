//go:build real

package chaos_test

import (
	"os/exec"
	"testing"
)

// It cuts no connections, since that takes root.
func TestRealChaos(t *testing.T) {
	run := exec.Command("python3", "-Bu", "chaos.py", "--port", "19600",
		"--faults", "kill=8,pause=6,term=3,hold=1,broker=1,datanode=1,namenode=1")
	run.Stdout, run.Stderr = t.Output(), t.Output()
	if err := run.Run(); err != nil {
		t.Fatal(err)
	}
}
