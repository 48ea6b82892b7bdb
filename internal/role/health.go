package role

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/hourgate/hourgate/internal/kafka"
	"github.com/hourgate/hourgate/internal/wire"
)

// Health knows which of an instance's tasks are failing. The zero value is ready to use.
type Health struct {
	mutex   sync.Mutex
	failing map[task]error
}

type task struct{ source, role, name string }

// Problems returns one line for each task that has failed and not yet recovered.
func (h *Health) Problems() []string {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	var lines []string
	for t, err := range h.failing {
		if err != nil && t.source == "" {
			lines = append(lines, fmt.Sprintf("%s, %s: %v", t.role, t.name, err))
		} else if err != nil {
			lines = append(lines, fmt.Sprintf("source %s, %s: %v", t.source, t.role, err))
		}
	}
	slices.Sort(lines)
	return lines
}

func (h *Health) set(t task, err error) (wasFailing bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.failing == nil {
		h.failing = map[task]error{}
	}
	wasFailing = h.failing[t] != nil
	h.failing[t] = err
	return wasFailing
}

var stalled = prometheus.NewDesc("hourgate_stalled_tasks",
	"Tasks of this instance that have failed and are being retried.", []string{"source", "role"}, nil)

// Describe makes Health a Prometheus collector.
func (*Health) Describe(out chan<- *prometheus.Desc) { out <- stalled }

// Collect makes Health a Prometheus collector.
func (h *Health) Collect(out chan<- prometheus.Metric) {
	h.mutex.Lock()
	failing := maps.Clone(h.failing)
	h.mutex.Unlock()
	counts := map[task]float64{}
	for t, err := range failing {
		t.name = ""
		counts[t] += 0
		if err != nil {
			counts[t]++
		}
	}
	for t, count := range counts {
		out <- prometheus.MustNewConstMetric(stalled, prometheus.GaugeValue, count, t.source, t.role)
	}
}

// Task reports on one piece of a role's work.
type Task struct {
	env   *Env
	task  task
	wait  time.Duration // firstWait unless it has failed since it last worked.
	shown string
}

const firstWait, longestWait = 100 * time.Millisecond, 10 * time.Second

// Keep runs attempt until ctx ends, again after each failure. Attempt starts from durable state,
// and calls Task.Working whenever it has made real progress. The name is unique within the role.
func (e *Env) Keep(ctx context.Context, role, name string, attempt func(context.Context, *Task) error) {
	t := e.newTask(role, name)
	defer t.end()
	for ctx.Err() == nil {
		err := attempt(ctx, t)
		if err != nil && (ctx.Err() == nil || !errors.Is(err, context.Canceled)) {
			t.Failed(ctx, err)
		}
	}
}

// Retry is for work that is done once. It shows a first failure at once, if there has been one, and
// returns a function that runs attempt until it succeeds. That function reports false if ctx ended first.
func (e *Env) Retry(role, name string, failure error) func(ctx context.Context, attempt func() error) bool {
	t := e.newTask(role, name)
	t.set(failure)
	return func(ctx context.Context, attempt func() error) bool {
		defer t.end()
		for ctx.Err() == nil {
			if err := attempt(); err == nil {
				t.set(nil)
				return true
			} else if ctx.Err() == nil {
				t.Failed(ctx, err)
			}
		}
		return false
	}
}

// Share is Cluster.Share with the role's group, whose trouble shows as a failing task.
func (e *Env) Share(ctx context.Context, role string, topics []string, work func(context.Context, wire.Partition)) error {
	t := e.newTask(role, "group")
	defer t.end()
	return e.Kafka.Share(ctx, e.Names.Group(role), topics, t.set, work)
}

// Own is Cluster.Own, whose trouble shows as a failing task.
func (e *Env) Own(ctx context.Context, role, group, topic string, work func(context.Context, *kafka.Member)) error {
	t := e.newTask(role, "group "+group)
	defer t.end()
	return e.Kafka.Own(ctx, group, topic, t.set, work)
}

func (e *Env) newTask(role, name string) *Task {
	t := &Task{env: e, task: task{role: role, name: name}, wait: firstWait}
	if e.Source != nil {
		t.task.source = e.Source.Name
	}
	t.set(nil)
	return t
}

func (t *Task) end() { t.env.Health.set(t.task, nil) }

func (t *Task) set(err error) {
	if wasFailing := t.env.Health.set(t.task, err); err != nil {
		t.env.Log.Error("task failed", "role", t.task.role, "task", t.task.name, "error", err)
	} else if wasFailing {
		t.env.Log.Info("task recovered", "role", t.task.role, "task", t.task.name)
	}
}

// Failed shows the error in the log, the metrics and /readyz, then backs off.
func (t *Task) Failed(ctx context.Context, err error) {
	t.set(err)
	select {
	case <-ctx.Done():
	case <-time.After(t.wait/2 + rand.N(t.wait/2)):
	}
	t.wait = min(2*t.wait, longestWait)
}

// Working withdraws the last failure.
func (t *Task) Working() { t.Show(nil) }

// Show is for a task that works, but may be blocked by something that retrying will not mend.
func (t *Task) Show(blocked error) {
	text := ""
	if blocked != nil {
		text = blocked.Error()
	}
	if t.wait != firstWait || text != t.shown {
		t.wait, t.shown = firstWait, text
		t.set(blocked)
	}
}
