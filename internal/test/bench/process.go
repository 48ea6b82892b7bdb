package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

const sampleEvery = 200 * time.Millisecond

// process is a measured program. Whoever starts one must call kill.
type process struct {
	cmd          *exec.Cmd
	tree         tree
	log          log
	started      time.Time
	brokerBefore time.Duration

	// running ends when the program does, or is to be killed. Its cause says why.
	running context.Context
	cancel  context.CancelCauseFunc
	ended   chan struct{}
	exit    error // Set once ended is closed.
}

func startProcess(ctx context.Context, cmd *exec.Cmd) (p *process, err error) {
	syscall.Sync() // Earlier work's dirty pages must not be written at this program's expense.
	p = &process{cmd: cmd, ended: make(chan struct{})}
	if p.brokerBefore, err = brokerCPU(); err != nil {
		return nil, err
	}
	cmd.Stderr, cmd.WaitDelay = &p.log, 10*time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.started = time.Now()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p.tree.root = cmd.Process.Pid
	p.running, p.cancel = context.WithCancelCause(ctx)
	go func() {
		p.exit = cmd.Wait()
		close(p.ended)
		p.cancel(fmt.Errorf("%s has ended: %s", cmd.Path, cmd.ProcessState))
	}()
	go p.watch()
	return p, nil
}

// watch samples often, because a child's peak memory ends with it.
func (p *process) watch() {
	for {
		select {
		case <-p.ended:
			return
		case <-p.running.Done():
			_ = syscall.Kill(-p.tree.root, syscall.SIGKILL) // It may have just ended.
			return
		case <-time.After(sampleEvery):
		}
		if _, _, err := p.tree.sample(); err != nil {
			p.cancel(err)
		} else if time.Since(p.started) > *timeout {
			p.cancel(fmt.Errorf("not finished within -timeout %s", *timeout))
		}
	}
}

// usage counts from the start.
func (p *process) usage() (usage, error) {
	wall := time.Since(p.started)
	broker, brokerErr := brokerCPU()
	cpu, peak, err := p.tree.sample()
	select {
	case <-p.ended:
		cpu = p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()
	default:
	}
	return usage{cpu: cpu, broker: broker - p.brokerBefore, wall: wall, peak: peak}, errors.Join(err, brokerErr)
}

// await polls until done, and fails if the program ends first.
func (p *process) await(every time.Duration, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return p.explain(err)
		}
		select {
		case <-p.running.Done():
			return p.explain(context.Cause(p.running))
		case <-time.After(every):
		}
	}
}

func (p *process) wait() error {
	<-p.ended
	return p.explain(p.exit)
}

func (p *process) kill() {
	p.cancel(nil)
	<-p.ended
}

func (p *process) explain(err error) error {
	if err == nil {
		return nil
	}
	text := p.log.String()
	return fmt.Errorf("%w\nthe log ends:\n%s", err, text[max(0, len(text)-2000):])
}

// log can be read while the program writes it.
type log struct {
	mutex sync.Mutex
	text  []byte
}

func (l *log) Write(b []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.text = append(l.text, b...)
	return len(b), nil
}

func (l *log) String() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return string(l.text)
}
