package child

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// The watchdog is a shell that kills its process group when this process dies. It waits on a pipe that only
// this process holds open, and the kernel closes that pipe however we die. A parent-death signal would not do:
// it reaches the program but not its children, and exists only on Linux.
const watchdogScript = `trap '' HUP INT TERM; read -r _; [ -z "$1" ] || rm -rf -- "$1"; kill -s KILL 0`

// group is a process group led by a watchdog. Until close reaps the leader, no other process can get its id,
// so kill never hits an unrelated process.
type group struct {
	watchdog *exec.Cmd
	lifeline io.Closer
}

// newGroup takes the folder to delete if this process dies, or "".
func newGroup(scratch string) (*group, error) {
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript, "hourgate-watchdog", scratch)
	watchdog.Env = []string{"PATH=/usr/bin:/bin"}
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := watchdog.StdinPipe()
	if err == nil {
		err = watchdog.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start a watchdog: %w", err)
	}
	return &group{watchdog: watchdog, lifeline: lifeline}, nil
}

func (g *group) membership() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pgid: g.watchdog.Process.Pid}
}

func (g *group) kill() error { return syscall.Kill(-g.watchdog.Process.Pid, syscall.SIGKILL) }

func (g *group) close() {
	_ = g.kill() // It fails only if all are dead already.
	_ = g.lifeline.Close()
	_ = g.watchdog.Wait()
}
