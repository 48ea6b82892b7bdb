package loader

import (
	"bytes"
	"io"
	"sync"
	"time"

	"github.com/hourgate/hourgate/internal/child"
	"github.com/hourgate/hourgate/internal/hour"
	"github.com/hourgate/hourgate/internal/wire"
)

const (
	maxLogSize   = 1 << 20
	saveLogEvery = 15 * time.Second
)

func (o *owner) logName(l *schedule, h hour.Hour, a *wire.Attempt) string {
	return o.env.Names.LoadLog(l.Name, h, a.Revision, a.Number)
}

// openLog keeps the end of a job's output in storage, where any instance and `status` can read it.
func (o *owner) openLog(name string) (log io.Writer, closeLog func()) {
	tail, closed := &child.Tail{Limit: maxLogSize}, make(chan struct{})
	var saving sync.WaitGroup
	saving.Go(func() {
		var saved []byte
		for last := false; !last; {
			select {
			case <-closed:
				last = true
			case <-time.After(saveLogEvery):
			}
			text := tail.Bytes()
			if bytes.Equal(text, saved) && (!last || saved != nil) {
				continue
			}
			if err := o.fence.Write(name, text); err != nil {
				o.env.Log.Warn("cannot store a job's log", "error", err)
				continue
			}
			saved = text
		}
	})
	return tail, func() {
		close(closed)
		saving.Wait()
	}
}
