// Hourgate lands logs from Kafka as hourly partitions, and says when each is complete and sound.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/hourgate/hourgate/cmd/hourgate/internal/show"
)

const (
	exitNo     = 1
	exitFailed = 2

	shutdownDeadline = 45 * time.Second
)

// errNo ends a command that has printed its result, and whose answer is no.
var errNo = errors.New("the answer is no")

func main() {
	ctx := untilSignal()
	switch err := rootCommand().ExecuteContext(ctx); {
	case err == nil:
	case errors.Is(err, errNo):
		os.Exit(exitNo)
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		fail("interrupted")
	default:
		fail(err.Error())
	}
}

func fail(message string) {
	fmt.Fprintln(os.Stderr, "hourgate:", show.Safe(message))
	os.Exit(exitFailed)
}

// untilSignal ends at the first signal. A second one, or the deadline, ends the process.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		cancel()
		select {
		case <-signals:
			fail("stopped at once by a second signal")
		case <-time.After(shutdownDeadline):
			fail(fmt.Sprintf("gave up on a clean stop after %s", shutdownDeadline))
		}
	}()
	return ctx
}
