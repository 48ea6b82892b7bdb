package api

import (
	"fmt"
	"sync"
	"time"
)

const (
	// A reading stands in for the next for so long after it has ended.
	usableFor = 15 * time.Second
	// A reading that has taken so long counts as late, whatever came before it.
	lateAfter = 8 * time.Second
)

// poll repeats a reading that may hang, when somebody asks for it. One runs at a time, and nobody has to wait for it.
type poll[T any] struct {
	read func() (T, error)

	mutex   sync.Mutex
	last    reading[T]
	begun   time.Time
	running chan struct{} // Closed when the reading ends. It is nil between readings.
}

type reading[T any] struct {
	// value is the last that was read without an error.
	value T
	err   error
	ended time.Time
	// late says that a newer reading should have ended by now.
	late bool
}

// start begins a reading, unless one is running or has just ended.
func (p *poll[T]) start() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.running == nil && time.Since(p.last.ended) >= freshFor {
		p.begun, p.running = time.Now(), make(chan struct{})
		go p.run()
	}
}

func (p *poll[T]) run() {
	var value T
	var err error
	defer func() {
		if cause := recover(); cause != nil { // This is not the server's goroutine, so a panic would end the daemon.
			err = fmt.Errorf("%v", cause)
		}
		p.mutex.Lock()
		defer p.mutex.Unlock()
		if p.last.err, p.last.ended = err, time.Now(); err == nil {
			p.last.value = value
		}
		close(p.running)
		p.running = nil
	}()
	value, err = p.read()
}

// latest waits until the running reading has had some time since it began, and returns the last that has ended.
func (p *poll[T]) latest(patience time.Duration) reading[T] {
	p.mutex.Lock()
	running, begun := p.running, p.begun
	p.mutex.Unlock()
	if running != nil {
		select {
		case <-running:
		case <-time.After(patience - time.Since(begun)):
		}
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	last := p.last
	last.late = p.running != nil && (time.Since(last.ended) > usableFor || time.Since(p.begun) > lateAfter)
	return last
}
