package child

import (
	"bytes"
	"io"
	"os"
	"sync"
	"time"
)

// A program may print any amount. This much is kept.
const (
	MaxStdout = 1 << 20
	MaxStderr = 4 << 10
)

// Head keeps the first Limit bytes written to it.
type Head struct {
	Limit     int
	Kept      []byte
	Truncated bool
}

func (h *Head) Write(p []byte) (int, error) {
	n := min(len(p), h.Limit-len(h.Kept))
	h.Kept = append(h.Kept, p[:n]...)
	h.Truncated = h.Truncated || n < len(p)
	return len(p), nil
}

// Tail keeps the last Limit bytes written to it. It is safe for concurrent use.
type Tail struct {
	Limit int
	mutex sync.Mutex
	kept  []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-t.Limit):]
	return len(p), nil
}

// Bytes returns a copy.
func (t *Tail) Bytes() []byte {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return bytes.Clone(t.kept)
}

// pipe copies what a program writes, in the background.
type pipe struct {
	reader, writer *os.File
	done           chan struct{}
}

func newPipe(to io.Writer) (*pipe, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &pipe{reader: reader, writer: writer, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		_, _ = io.Copy(to, reader) // Only drain's deadline can fail it.
	}()
	return p, nil
}

// drain waits for the rest, once the writers have been killed.
func (p *pipe) drain() {
	_ = p.writer.Close()
	_ = p.reader.SetReadDeadline(time.Now().Add(pipeGrace))
	<-p.done
	_ = p.reader.Close()
}
