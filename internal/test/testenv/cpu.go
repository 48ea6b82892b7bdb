package testenv

import (
	"syscall"
	"testing"
	"time"
)

// CPUTime is the user and system time that this process has used. Unlike the wall clock, it includes the
// garbage collector's work on other cores, and leaves out time spent waiting for a core.
func CPUTime(t testing.TB) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		t.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
