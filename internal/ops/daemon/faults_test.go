package daemon

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/hourgate/hourgate/internal/storage/store"
)

// mishap is what happens at one step: a call that changes storage, or a request of a transaction.
type mishap string

const (
	none mishap = ""
	// death comes before the step, and so after the one before. Nothing that follows has any effect.
	death mishap = "death"
	// The instance lives to see an error, and the step has not taken effect, or has.
	lostRequest mishap = "lost request"
	lostReply   mishap = "lost reply"
	// pause holds the step until the test lets it go.
	pause mishap = "pause"
)

var transactional = []kmsg.Key{kmsg.InitProducerID, kmsg.Produce, kmsg.AddOffsetsToTxn, kmsg.TxnOffsetCommit, kmsg.EndTxn}

var errMishap = errors.New("storage fails, as the test wants")

// fate counts one instance's steps, and strikes at one of them.
type fate struct {
	mishap mishap
	at     int

	mutex               sync.Mutex
	steps               []string
	dead, paused        atomic.Bool
	struck, wake, ended chan struct{}
	err                 error // The instance's, once it has ended.
}

func newFate(m mishap, at int) *fate {
	return &fate{mishap: m, at: at, struck: make(chan struct{}), wake: make(chan struct{}), ended: make(chan struct{})}
}

func (f *fate) step(name string) mishap {
	if f.dead.Load() {
		return death
	}
	if f.paused.Load() { // The client has tired of waiting for the held request, and sends it again.
		<-f.wake
	}
	if !f.count(name) || f.mishap == none {
		return none
	}
	f.dead.Store(f.mishap == death)
	f.paused.Store(f.mishap == pause)
	close(f.struck)
	if f.mishap == pause {
		<-f.wake
	}
	return f.mishap
}

// count notes a step, and reports whether it is the fated one. The client sends a transaction's
// records in one request or in several, as timing has it, so these are one step.
func (f *fate) count(name string) bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if n := len(f.steps); n > 0 && name == f.steps[n-1] && name == kmsg.Produce.Name() {
		return false
	}
	f.steps = append(f.steps, name)
	return len(f.steps)-1 == f.at
}

// soFar returns the steps up to the fated one.
func (f *fate) soFar() []string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return slices.Clone(f.steps[:min(len(f.steps), f.at+1)])
}

func ofKafka(step string) bool {
	return slices.ContainsFunc(transactional, func(k kmsg.Key) bool { return k.Name() == step })
}

func (f *fate) followsKafka() bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return len(f.steps) > 1 && ofKafka(f.steps[len(f.steps)-2])
}

// fatedStore calls check after every change.
type fatedStore struct {
	store.Store
	fate  *fate
	check func()
}

func (s fatedStore) change(name string, call func() error) error {
	m := s.fate.step(name)
	if m == death || m == lostRequest {
		return errMishap
	}
	if s.fate.followsKafka() { // An event may have come into view.
		s.check()
	}
	defer s.check()
	err := call()
	if m == lostReply {
		return errMishap
	}
	return err
}

func (s fatedStore) MkdirAll(dir string) error {
	return s.change("MkdirAll", func() error { return s.Store.MkdirAll(dir) })
}

func (s fatedStore) Rename(from, to string) error {
	return s.change("Rename", func() error { return store.Move(s.Store, from, to) })
}

func (s fatedStore) RemoveAll(name string) error {
	return s.change("RemoveAll", func() error { return s.Store.RemoveAll(name) })
}

func (s fatedStore) Create(name string) (store.Writer, error) {
	var w store.Writer
	err := s.change("Create", func() (err error) {
		w, err = s.Store.Create(name)
		return err
	})
	if err != nil {
		if w != nil {
			w.Abandon()
		}
		return nil, err
	}
	return fatedWriter{Writer: w, store: s}, nil
}

type fatedWriter struct {
	store.Writer
	store fatedStore
}

func (w fatedWriter) Write(p []byte) (n int, err error) {
	if len(p) == 0 {
		return 0, nil
	}
	err = w.store.change("Write", func() error {
		n, err = w.Writer.Write(p)
		return err
	})
	return n, err
}

// Instances log in to the broker, so that it can tell one that is paused from its successor.
const usualUser, pausedUser, password = "usual", "paused", "secret"

// fates has that of the instance which started last, and that of the one which is to be paused. Either may be nil.
type fates struct{ latest, paused atomic.Pointer[fate] }

// fatedListener is the broker's. Requests are steps of their sender's fate.
type fatedListener struct {
	net.Listener
	fates *fates
}

func (l fatedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &fatedConn{Conn: conn, fates: l.fates, fate: &l.fates.latest}, nil
}

type fatedConn struct {
	net.Conn
	fates  *fates
	fate   *atomic.Pointer[fate]
	unread []byte
	mute   atomic.Bool
}

func (c *fatedConn) Read(p []byte) (int, error) {
	if len(c.unread) == 0 {
		size := make([]byte, 4)
		if _, err := io.ReadFull(c.Conn, size); err != nil {
			return 0, err
		}
		request := make([]byte, binary.BigEndian.Uint32(size))
		if _, err := io.ReadFull(c.Conn, request); err != nil {
			return 0, err
		}
		key := kmsg.Key(binary.BigEndian.Uint16(request))
		if key == kmsg.SASLAuthenticate && bytes.Contains(request, []byte(pausedUser)) {
			c.fate = &c.fates.paused
		}
		if f := c.fate.Load(); f != nil && slices.Contains(transactional, key) {
			switch f.step(key.Name()) {
			case lostRequest:
				return 0, errors.Join(net.ErrClosed, c.Close())
			case lostReply:
				c.mute.Store(true)
			}
		}
		c.unread = slices.Concat(size, request)
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

func (c *fatedConn) Write(p []byte) (int, error) {
	if c.mute.Load() {
		return 0, errors.Join(net.ErrClosed, c.Close())
	}
	return c.Conn.Write(p)
}
