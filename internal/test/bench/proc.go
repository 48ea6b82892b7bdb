package main

import (
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/procfs"
)

// tick is the unit of the CPU times in /proc.
const tick = 10 * time.Millisecond

// tree measures a process and its descendants.
type tree struct {
	root int

	mutex sync.Mutex
	known map[int]bool // The members at the last sample.
	peak  uint64
}

// sample returns the CPU time so far, and the highest sum of the members' peak resident sets.
func (t *tree) sample() (cpu time.Duration, peak uint64, err error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	members, err := family(t.root)
	if err != nil {
		return 0, 0, err
	}
	present := map[int]bool{}
	for _, m := range members {
		cpu += cpuOf(m)
		present[m.PID] = true
		// Until it calls exec, a new child shows its parent's memory.
		if m.PID == t.root || t.known[m.PID] {
			peak += peakOf(m.PID)
		}
	}
	t.known, t.peak = present, max(t.peak, peak)
	return cpu, t.peak, nil
}

func family(root int) (members []procfs.ProcStat, err error) {
	all, err := procfs.AllProcs()
	if err != nil {
		return nil, err
	}
	children := map[int][]procfs.ProcStat{}
	for _, p := range all {
		if stat, err := p.Stat(); err == nil && p.PID == root {
			members = append(members, stat)
		} else if err == nil { // Otherwise it has just ended.
			children[stat.PPID] = append(children[stat.PPID], stat)
		}
	}
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i].PID]...)
	}
	return members, nil
}

// cpuOf includes the children that have ended.
func cpuOf(s procfs.ProcStat) time.Duration {
	return time.Duration(int(s.UTime+s.STime)+s.CUTime+s.CSTime) * tick
}

// peakOf is 0 for a process that has ended.
func peakOf(pid int) uint64 {
	p, err := procfs.NewProc(pid)
	if err != nil {
		return 0
	}
	status, _ := p.NewStatus()
	return status.VmHWM
}

// brokerCPU is 0 without -broker-pid.
func brokerCPU() (time.Duration, error) {
	if *brokerPID == "" {
		return 0, nil
	}
	pid, err := strconv.Atoi(*brokerPID)
	if err != nil {
		return 0, fmt.Errorf("-broker-pid %q is not a number", *brokerPID)
	}
	p, err := procfs.NewProc(pid)
	if err != nil {
		return 0, fmt.Errorf("find the broker: %w", err)
	}
	stat, err := p.Stat()
	return cpuOf(stat), err
}
