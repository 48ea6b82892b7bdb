package kafka

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/hourgate/hourgate/internal/wire"
)

// ErrEvicted is the cause of a worker's context when its partition may have a new owner already.
// After any other cause the worker is still the owner, and may finish its work.
var ErrEvicted = errors.New("evicted from the consumer group")

// Share joins a consumer group and runs work for each partition that the group gives it, until ctx
// ends. A partition is handed on only after work has returned, or this member has timed out. It calls
// joined after each attempt to join, with nil if that worked.
//
// The group decides who should work, never who may: a paused member can wake at any time, so work
// must be fenced by a Transactor or a storage fence.
func (c *Cluster) Share(ctx context.Context, group string, topics []string, joined func(error), work func(context.Context, wire.Partition)) error {
	return c.join(ctx, group, topics, joined, func(ctx context.Context, _ *kgo.Client, p wire.Partition) { work(ctx, p) })
}

func (c *Cluster) join(ctx context.Context, group string, topics []string, joined func(error), work func(context.Context, *kgo.Client, wire.Partition)) error {
	s := &share{ctx: ctx, work: work, workers: map[wire.Partition]worker{}}
	client, err := c.NewClient(
		kgo.ConsumerGroup(group),
		kgo.ConsumeTopics(topics...),
		kgo.DisableAutoCommit(),
		kgo.SessionTimeout(c.config.SessionTimeout),
		kgo.HeartbeatInterval(min(c.config.SessionTimeout/3, time.Second)),
		kgo.MetadataMaxAge(5*time.Second), // So that a new partition is soon shared out.
		// Workers read for themselves.
		kgo.AdjustFetchOffsetsFn(func(context.Context, map[string]map[int32]kgo.Offset) (map[string]map[int32]kgo.Offset, error) {
			return nil, nil
		}),
		kgo.OnPartitionsAssigned(func(_ context.Context, client *kgo.Client, p map[string][]int32) {
			joined(nil)
			s.start(client, p)
		}),
		kgo.OnPartitionsRevoked(func(_ context.Context, _ *kgo.Client, p map[string][]int32) { s.stop(p, nil) }),
		kgo.OnPartitionsLost(func(_ context.Context, _ *kgo.Client, p map[string][]int32) { s.stop(p, ErrEvicted) }),
	)
	if err != nil {
		return err
	}
	for ctx.Err() == nil {
		client.PollFetches(ctx).EachError(func(_ string, _ int32, err error) {
			if _, ofSession := errors.AsType[*kgo.ErrGroupSession](err); ofSession && ctx.Err() == nil {
				joined(fmt.Errorf("consumer group %s: %w", group, err))
			}
		})
	}
	s.wait()
	leave, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_ = client.LeaveGroupContext(leave) // Otherwise the session times out.
	client.Close()
	return nil
}

type share struct {
	ctx     context.Context
	work    func(context.Context, *kgo.Client, wire.Partition)
	mutex   sync.Mutex // With ended, keeps an assignment from adding to running during a shutdown.
	ended   bool
	running sync.WaitGroup
	workers map[wire.Partition]worker // Only the group's callbacks touch it, and they run in turn.
}

type worker struct {
	cancel context.CancelCauseFunc
	done   chan struct{}
}

// wait lets no more workers start, and returns when all have finished.
func (s *share) wait() {
	s.mutex.Lock()
	s.ended = true
	s.mutex.Unlock()
	s.running.Wait()
}

func (s *share) start(client *kgo.Client, assigned map[string][]int32) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for topic, numbers := range assigned {
		for _, number := range numbers {
			p := wire.Partition{Topic: topic, Number: number}
			if _, started := s.workers[p]; started || s.ended || s.ctx.Err() != nil {
				continue
			}
			ctx, cancel := context.WithCancelCause(s.ctx)
			w := worker{cancel: cancel, done: make(chan struct{})}
			s.workers[p] = w
			s.running.Go(func() {
				defer close(w.done)
				s.work(ctx, client, p)
			})
		}
	}
}

func (s *share) stop(taken map[string][]int32, cause error) {
	var stopping []worker
	for topic, numbers := range taken {
		for _, number := range numbers {
			p := wire.Partition{Topic: topic, Number: number}
			if w, started := s.workers[p]; started {
				delete(s.workers, p)
				w.cancel(cause)
				stopping = append(stopping, w)
			}
		}
	}
	for _, w := range stopping {
		<-w.done
	}
}
