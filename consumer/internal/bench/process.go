package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/prometheus/procfs"

	"github.com/hourgate/hourgate/internal/config"
	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/store"
)

const (
	// jobVariable holds a job as JSON, in the process that is to run it.
	jobVariable = "HOURGATE_BENCH_JOB"
	jobTimeout  = 10 * time.Minute
)

// job is one run of one contender.
type job struct {
	entry
	Brokers       []string
	Topic, Name   string
	Records       int64
	Root, Profile string
}

func (j job) config() *config.Config {
	c := config.Default()
	c.Name, c.Kafka.Brokers, c.Storage.Root = j.Name, j.Brokers, j.Root
	return c
}

// measure runs a job in a process of its own, and fails unless it wrote exactly what was sent.
func measure(ctx context.Context, j job, sent digest) (r result, err error) {
	if j.Root, err = os.MkdirTemp("", "hourgate-bench"); err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(j.Root)) }()
	self, err := os.Executable()
	if err != nil {
		return r, err
	}
	encoded, err := json.Marshal(j)
	if err != nil {
		return r, err
	}
	ctx, cancel := context.WithTimeout(ctx, jobTimeout)
	defer cancel()
	process := exec.CommandContext(ctx, self)
	process.Env, process.Stderr = append(os.Environ(), jobVariable+"="+string(encoded)), os.Stderr
	output, err := process.Output()
	if err != nil {
		return r, errors.Join(err, ctx.Err())
	}
	if _, err := fmt.Sscan(string(output), &r.peakBytes); err != nil {
		return r, fmt.Errorf("read the peak memory: %w", err)
	}
	written, size, err := digestFiles(j.Root)
	if err != nil {
		return r, err
	}
	if written != sent {
		return r, fmt.Errorf("the files hold %+v, but the topic %+v", written, sent)
	}
	cpu := process.ProcessState.UserTime() + process.ProcessState.SystemTime()
	r.microseconds = float64(cpu.Microseconds()) / float64(sent.lines)
	r.storedBytes = float64(size) / float64(sent.lines)
	return r, nil
}

// serve is the measured process. It prints its own peak memory, because the figure that its parent
// could get from wait4 includes the parent's.
func serve(ctx context.Context) (err error) {
	var j job
	if err := json.Unmarshal([]byte(os.Getenv(jobVariable)), &j); err != nil {
		return err
	}
	if j.Profile != "" {
		var file *os.File
		if file, err = os.Create(j.Profile); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	cluster, err := kafka.Connect(ctx, j.config().Kafka)
	if err != nil {
		return err
	}
	defer cluster.Close()
	files, err := store.Open(j.Root)
	if err != nil {
		return err
	}
	defer files.Close()
	c := contenders[slices.IndexFunc(contenders, func(c contender) bool { return c.name == j.Contender })]
	if err := c.run(ctx, j, cluster, files); err != nil {
		return err
	}
	self, err := procfs.Self()
	if err != nil {
		return err
	}
	status, err := self.NewStatus()
	fmt.Println(status.VmHWM)
	return err
}
