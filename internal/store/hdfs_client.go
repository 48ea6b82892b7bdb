package store

import (
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

// clientLifetime is short because a client never refreshes its data encryption key or the server's
// defaults, and renews the leases of abandoned files for as long as it lives.
const clientLifetime = time.Hour

// client is a connection to the namenodes that stays open until its last user releases it: an open
// file's lease belongs to the client that created it.
type client struct {
	*hdfs.Client
	defaults hdfs.ServerDefaults
	users    atomic.Int64
}

func dial(options hdfs.ClientOptions, limits timeouts) (*client, error) {
	conn, err := hdfs.NewClient(options)
	if err != nil {
		return nil, err
	}
	c := &client{Client: conn}
	c.users.Store(1)
	// The library caches the defaults without a lock, so fetch them before the client is shared.
	err = retry(limits.retry, unanswered, func() (err error) {
		c.defaults, err = conn.ServerDefaults()
		return err
	})
	if err != nil {
		c.release()
		return nil, err
	}
	return c, nil
}

func (c *client) release() {
	if c.users.Add(-1) == 0 {
		_ = c.Close()
	}
}

// clients hands out the current client, and replaces it when it is old.
type clients struct {
	options hdfs.ClientOptions
	limits  timeouts

	mu      sync.Mutex
	current *client // Counts as one of its users. Nil once closed.
	renewAt time.Time
}

func newClients(options hdfs.ClientOptions, limits timeouts) (*clients, error) {
	first, err := dial(options, limits)
	if err != nil {
		return nil, err
	}
	return &clients{options: options, limits: limits, current: first, renewAt: time.Now().Add(clientLifetime)}, nil
}

// acquire returns a client that the caller must release.
func (cs *clients) acquire() (*client, error) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.current == nil {
		return nil, fs.ErrClosed
	}
	if time.Now().After(cs.renewAt) {
		cs.renewAt = time.Now().Add(clientLifetime)
		go cs.renew()
	}
	cs.current.users.Add(1)
	return cs.current, nil
}

func (cs *clients) renew() {
	spare, err := dial(cs.options, cs.limits)
	if err != nil {
		return // The old client reconnects by itself, and its calls report the outage.
	}
	cs.mu.Lock()
	if cs.current != nil {
		cs.current, spare = spare, cs.current
	}
	cs.mu.Unlock()
	spare.release()
}

func (cs *clients) close() {
	cs.mu.Lock()
	last := cs.current
	cs.current = nil
	cs.mu.Unlock()
	if last != nil {
		last.release()
	}
}

// retry repeats call while its error is transient, for up to patience after the first failure.
func retry(patience time.Duration, transient func(error) bool, call func() error) error {
	err := call()
	deadline := time.Now().Add(patience)
	for pause := 5 * time.Millisecond; err != nil && transient(err) && time.Now().Before(deadline); {
		time.Sleep(pause)
		pause = min(2*pause, 500*time.Millisecond)
		err = call()
	}
	return err
}
