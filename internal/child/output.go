package child

import (
	"io"
	"os"
	"time"
)

// A program may print any amount. This much is kept.
const (
	MaxStdout = 1 << 20
	MaxStderr = 4 << 10
)

type head struct {
	kept      []byte
	truncated bool
}

func (h *head) Write(p []byte) (int, error) {
	n := min(len(p), MaxStdout-len(h.kept))
	h.kept = append(h.kept, p[:n]...)
	h.truncated = h.truncated || n < len(p)
	return len(p), nil
}

type tail struct{ kept []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-MaxStderr):]
	return len(p), nil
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
